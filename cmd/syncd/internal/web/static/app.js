// Starts the page, and draws the view that the address names. A view is a function
// from a route to {title, node, arrive?}; a live update just calls it again.
import { signOut } from "./api.js";
import { attention, loadAttention } from "./attention.js";
import { byId, searchOnSlash, show } from "./dom.js";
import { following } from "./follow.js";
import { noteSignOut } from "./identity.js";
import { arrowKeys } from "./keys.js";
import { follow, live } from "./live.js";
import { forgetLists } from "./paging.js";
import { current, href } from "./route.js";
import { drawHealth, drawSidebar, drawVaults, loadOverview, overview } from "./sidebar.js";
import { toast } from "./toast.js";
import { enterVisit, returnTo, saveVisit, visit } from "./visit.js";
import activity from "./views/activity.js";
import call from "./views/call.js";
import conflict from "./views/conflict.js";
import expired from "./views/expired.js";
import failure from "./views/failure.js";
import file from "./views/file.js";
import history from "./views/history.js";
import needs from "./views/needs.js";
import note from "./views/note.js";
import problems from "./views/problems.js";
import proposals from "./views/proposals.js";
import reservations from "./views/reservations.js";
import review from "./views/review.js";
import search from "./views/search.js";
import signedOut from "./views/signedout.js";

const views = new Map(Object.entries({
  activity, call, conflict, expired, history, needs, problems, proposals, reservations, review, search,
  note: following(note, file), file: following(note, file),
}));
const [main, query] = [byId("view"), byId("query")];
let drawing = new AbortController();
let drawn = { arrived: false, place: null, stamp: null, data: null, arrive: null };
let openFirstHit = false;

async function draw() {
  drawing.abort();
  const { signal } = (drawing = new AbortController());
  const route = current();
  const view = await (views.get(route.view) ?? search)(route, signal).catch((error) => {
    if (!signal.aborted) drawn.stamp = null; // try again at the next look
    return failure(route, error);
  });
  if (signal.aborted) return;
  main.removeAttribute("aria-busy");

  const place = current().view + "/" + current().path;
  const elsewhere = !drawn.arrived && place !== drawn.place;
  document.title = `${view.title} · syncd`;
  if (elsewhere) main.replaceChildren();
  show(main, view.node);
  if (elsewhere) {
    scrollTo(0, 0);
    if (route.view !== "search" || document.activeElement !== query) main.focus({ preventScroll: true });
  }
  if (!drawn.arrived && visit.scroll !== null) returnTo(visit.scroll, main);
  else if (!drawn.arrived && route.view === "search") scrollTo(0, 0);
  else if (!drawn.arrived) view.arrive?.(main);
  Object.assign(drawn, { arrived: true, place, arrive: view.arrive });
  if (openFirstHit && route.view === "search") main.querySelector("[data-row]")?.click();
  openFirstHit = false;
}

function leave() {
  if (drawn.arrived) visit.scroll = scrollY;
  saveVisit();
}

function navigated() {
  leave();
  enterVisit();
  forgetLists();
  drawn.arrived = false;
  const route = current();
  if (route.view !== "search" || document.activeElement !== query) query.value = route.params.q ?? "";
  main.setAttribute("aria-busy", "true");
  openMenu(false);
  drawSidebar();
  return draw();
}

function report() {
  const out = live.error?.code === "unauthorized";
  byId("gate").hidden = !out;
  byId("app").hidden = out;
  if (out) {
    document.title = "Sign in · syncd";
    return show(byId("gate"), signedOut(current().view === "expired"));
  }
  drawHealth();
  drawSidebar();
}

async function update() {
  if (live.error?.code === "unauthorized" || (live.error && live.status)) return; // keep what is shown
  await Promise.all([drawVaults(), live.status && loadAttention().then(loadOverview), redraw()]);
  drawSidebar();
  await redraw();
}

/** Draws the view again if anything that it shows may have changed. */
async function redraw() {
  const { view } = current();
  const minute = Math.floor(Date.now() / 60000);
  const unlogged = ["needs", "problems", "proposals", "reservations"].includes(view) && attention.stamp;
  const data = JSON.stringify([live.status?.revision, live.status?.state, unlogged, view === "proposals" && Date.now() >> 12]);
  const stamp = JSON.stringify([data, minute, view === "search" && [overview.folders, overview.tags]]);
  if (stamp === drawn.stamp) return;
  if (data !== drawn.data) forgetLists();
  Object.assign(drawn, { stamp, data });
  await draw();
}

function openMenu(open) {
  byId("menu").setAttribute("aria-expanded", open);
  byId("sidebar").classList.toggle("open", open);
  if (open) byId("vault").focus();
}

let typing;

function searchFor() {
  clearTimeout(typing);
  typing = null;
  const route = current();
  if (route.view === "search") window.history.replaceState(null, "", route.with({ q: query.value }));
  else window.history.pushState(null, "", href("search", "", { q: query.value }));
  navigated();
}

query.value = current().params.q ?? "";
query.addEventListener("input", () => {
  openFirstHit = false;
  clearTimeout(typing);
  typing = setTimeout(searchFor, 60);
});
query.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing) return;
  openFirstHit = true;
  searchFor();
});
searchOnSlash(query);
arrowKeys(query);

window.history.scrollRestoration = "manual";
addEventListener("hashchange", () => {
  if (!typing) query.blur();
  navigated();
});
addEventListener("click", (event) => {
  if (event.target.closest("a")?.getAttribute("href") !== location.hash || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  openMenu(false);
  drawn.arrive?.(main);
});
addEventListener("pagehide", leave);
addEventListener("draw", draw);
addEventListener("written", () => (drawn.data = drawn.stamp = null));
byId("scrim").onclick = () => openMenu(false);
addEventListener("keydown", (event) => event.key === "Escape" && openMenu(false));
byId("menu").onclick = () => openMenu(true);
byId("skip").onclick = () => main.focus();
byId("signout").onclick = () => signOut().then(noteSignOut).then(() => location.assign("/"), (error) => toast(error.message));

const root = document.documentElement;
const nameTheme = () => (byId("theme").textContent = "Theme: " + root.dataset.theme);
byId("theme").onclick = () => {
  root.dataset.theme = { auto: "light", light: "dark" }[root.dataset.theme] ?? "auto";
  localStorage.setItem("theme", root.dataset.theme);
  nameTheme();
};
nameTheme();

enterVisit();
follow(report, update);

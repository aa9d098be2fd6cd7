// Starts the page, and draws the view that the address names. A view is a function
// from a route to {title, node, arrive?}; a live update just calls it again.
import { signOut } from "./api.js";
import { byId, searchOnSlash, show } from "./dom.js";
import { arrowKeys } from "./keys.js";
import { follow, live } from "./live.js";
import { current, href } from "./route.js";
import { drawHealth, drawSidebar, drawVaults, loadOverview, overview } from "./sidebar.js";
import { toast } from "./write.js";
import activity from "./views/activity.js";
import conflict from "./views/conflict.js";
import failure from "./views/failure.js";
import file from "./views/file.js";
import history from "./views/history.js";
import note from "./views/note.js";
import problems from "./views/problems.js";
import reservations from "./views/reservations.js";
import search from "./views/search.js";
import signedOut from "./views/signedout.js";

const views = new Map(Object.entries({ activity, conflict, file, history, note, problems, reservations, search }));
const [main, query] = [byId("view"), byId("query")];
let drawing = new AbortController();
let drawn = { hash: null, place: null, stamp: null };

async function draw() {
  drawing.abort();
  const { signal } = (drawing = new AbortController());
  const [route, hash] = [current(), location.hash];
  const view = await (views.get(route.view) ?? search)(route, signal).catch((error) => {
    drawn.stamp = null; // try again at the next look
    return failure(route, error);
  });
  if (signal.aborted) return;
  main.removeAttribute("aria-busy");

  const place = route.view + "/" + route.path;
  document.title = `${view.title} · syncd`;
  if (place === drawn.place) keepFolds(view.node);
  else main.replaceChildren();
  show(main, view.node);
  if (place !== drawn.place) {
    scrollTo(0, window.history.state?.scroll ?? 0);
    if (route.view !== "search" || document.activeElement !== query) main.focus({ preventScroll: true });
  }
  if (hash !== drawn.hash) view.arrive?.(main);
  Object.assign(drawn, { hash, place });
}

function keepFolds(next) {
  const key = (fold) => fold.querySelector("summary")?.textContent;
  const open = new Map([...main.querySelectorAll("details")].map((fold) => [key(fold), fold.open]));
  for (const fold of next.querySelectorAll("details")) fold.open = open.get(key(fold)) ?? fold.open;
}

function navigated() {
  const route = current();
  if (route.view !== "search" || document.activeElement !== query) query.value = route.params.q ?? "";
  main.setAttribute("aria-busy", "true");
  openMenu(false);
  drawSidebar();
  return draw();
}

async function update() {
  const out = live.error?.code === "unauthorized";
  byId("gate").hidden = !out;
  byId("app").hidden = out;
  if (out) {
    document.title = "Sign in · syncd";
    main.replaceChildren();
    drawn = {};
    return show(byId("gate"), signedOut(current().view === "expired"));
  }
  drawHealth();
  drawSidebar();
  if (live.error && live.status) return; // keep what is shown
  await Promise.all([drawVaults(), redraw(), live.status && loadOverview()]);
  drawSidebar();
  await redraw();
}

/** Draws the view again if anything that it shows may have changed. */
async function redraw() {
  const { view } = current();
  const minute = Math.floor(Date.now() / 60000);
  const besides = { search: [overview.folders, overview.tags], reservations: Date.now() >> 10 }[view];
  const stamp = JSON.stringify([live.status?.revision, live.status?.state, minute, besides]);
  if (stamp === drawn.stamp) return;
  drawn.stamp = stamp;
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
  if (route.view === "search") window.history.replaceState(null, "", route.with({ q: query.value, show: null }));
  else window.history.pushState(null, "", href("search", "", { q: query.value }));
  scrollTo(0, 0);
  return navigated();
}

query.value = current().params.q ?? "";
query.addEventListener("input", () => {
  clearTimeout(typing);
  typing = setTimeout(searchFor, 60);
});
query.addEventListener("keydown", async (event) => {
  if (event.key !== "Enter" || event.isComposing) return;
  await searchFor();
  main.querySelector("[data-row]")?.click();
});
searchOnSlash(query);
arrowKeys(query);

window.history.scrollRestoration = "manual";
addEventListener("hashchange", () => {
  if (!typing) query.blur();
  navigated();
});
addEventListener("click", (event) => {
  if (event.target.closest("a")) window.history.replaceState({ scroll: scrollY }, "");
  if (!event.target.closest("#sidebar, #menu")) openMenu(false);
});
addEventListener("keydown", (event) => event.key === "Escape" && openMenu(false));
byId("menu").onclick = () => openMenu(true);
byId("skip").onclick = () => main.focus();
byId("signout").onclick = () => signOut().then(() => location.assign("/"), (error) => toast(error.message));

const root = document.documentElement;
const nameTheme = () => (byId("theme").textContent = "Theme: " + root.dataset.theme);
byId("theme").onclick = () => {
  root.dataset.theme = { auto: "light", light: "dark" }[root.dataset.theme] ?? "auto";
  localStorage.setItem("theme", root.dataset.theme);
  nameTheme();
};
nameTheme();

follow(update);

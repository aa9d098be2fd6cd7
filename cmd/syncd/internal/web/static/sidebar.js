// What surrounds every view: places, folders, tags, health and banners.
import { get, list, listVaults, vault } from "./api.js";
import { attention } from "./attention.js";
import { byId, h, show } from "./dom.js";
import { count } from "./format.js";
import { me, whoAndLimits } from "./identity.js";
import { live } from "./live.js";
import { icon, sentence } from "./parts.js";
import { current, href } from "./route.js";

/** What the vault holds, for the sidebar and the search's filters. */
export const overview = { folders: [], tags: [], problems: 0, canvases: 0 };

const shown = { folders: 12, tags: 12 };
const restAfter = 10; // times as long as counting took, so that a busy vault is not counted all the time
let counted = { revision: null, until: 0 };

export async function loadOverview() {
  const loads = [];
  const [revision, state] = [live.status.revision + attention.stamp, live.status.state];
  if (counted.revision !== revision && performance.now() > counted.until && state !== "scanning") {
    const start = performance.now();
    loads.push(Promise.all([list("folders", "nodes", Infinity, { only: "folders" }), list("tags", "tags", Infinity), get("problems", { limit: 1 }),
      get("search", { filter: "path:/\\.canvas$/", limit: 1 })]).then(([root, tags, problems, canvases]) => {
      overview.folders = root.nodes.map((node) => node.path);
      overview.tags = tags.tags.sort((a, b) => b.count - a.count);
      overview.problems = problems.total;
      overview.canvases = canvases.total;
      counted = { revision, until: start + restAfter * (performance.now() - start) };
    }));
  }
  await Promise.allSettled(loads); // the view reports a failure; these are only counts
}

export async function drawVaults() {
  const vaults = await listVaults().catch(() => null);
  if (!vaults) return;
  const menu = byId("vault");
  const names = vaults.map((v) => v.name);
  if (vault && !names.includes(vault)) names.push(vault);
  if (names.join("/") === [...menu.options].map((option) => option.value).join("/")) return;
  menu.replaceChildren(...names.map((name) => h("option", { value: name, selected: name === vault }, name)));
  menu.onchange = () => (location.href = "/?" + new URLSearchParams({ vault: menu.value }));
}

export function drawSidebar() {
  const { view, params } = current();
  const here = (is) => (is ? "page" : null);
  const place = (name, label, views, badge) =>
    h("a", { href: name === "notes" ? "#/" : href(name), "aria-current": here(views.includes(view) && !params.folder && !params.tag) },
      icon(name), h("span", label), badge > 0 && h("small", badge.toLocaleString()));
  const more = (name) => overview[name].length > shown[name] && h("button.plain.rest", {
    "data-key": name, onclick: () => ((shown[name] += 200), drawSidebar()),
  }, `${(overview[name].length - shown[name]).toLocaleString()} more ${name}`);
  if (me.name) show(byId("who"), h("div", whoAndLimits()));
  show(byId("places"), h("div",
    place("notes", "Notes", ["search", "note", "file", "history"], live.status?.notes + overview.canvases),
    place("needs", "Needs you", ["needs", "proposals", "conflict"], attention.waiting),
    place("activity", "Activity", ["activity", "call"]),
    place("review", "Review", ["review"]),
    place("reservations", "Reservations", ["reservations"], attention.leases),
    place("problems", "Problems", ["problems"], overview.problems),
    overview.folders.length > 0 && h("h2", "Folders"),
    overview.folders.slice(0, shown.folders).map((folder) =>
      h("a", { href: href("search", "", { folder }), "aria-current": here(params.folder?.split("/")[0] === folder) }, icon("folder"), h("span", folder))),
    more("folders"),
    overview.tags.length > 0 && h("h2", "Tags"),
    overview.tags.slice(0, shown.tags).map(({ tag, count }) =>
      h("a", { href: href("search", "", { tag }), "aria-current": here(params.tag === tag) }, h("i.icon", "#"), h("span", tag), h("small", count.toLocaleString()))),
    more("tags")));
}

export function drawHealth() {
  const { status, error } = live;
  const state = error ? "offline" : status.state;
  const words = { offline: "Not connected", scanning: "Scanning", degraded: "Needs attention", ready: status?.pending ? "Catching up" : "Up to date" };
  byId("health").dataset.state = state;
  byId("health").textContent = words[state] + (status?.read_only ? " · read-only" : "");
  const scan = status?.scan;
  show(byId("banners"), error
    ? h("div", Boolean(status) && h("p.banner.bad", sentence(error.message)))
    : h("div",
      state === "scanning" && h("div.banner.scan",
        h("span", scan?.total ? `Reading the vault: ${scan.done.toLocaleString()} of ${count(scan.total, "file")}.` : "Reading the vault.", " Results may be incomplete."),
        h("progress", { max: scan?.total || null, value: scan?.total ? scan.done : null, "aria-label": "First scan" })),
      status.warnings.map((warning) => h("p.banner", sentence(warning)))));
}

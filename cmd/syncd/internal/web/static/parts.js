// The pieces that several views share.
import { h, svg } from "./dom.js";
import { href } from "./route.js";
import { baseName, folderOf, fromNow, moment, noteName, writer } from "./format.js";
import { withLastLineKept } from "./lineend.js";
import { live } from "./live.js";
import { rewordings } from "./words.js";

const icons = {
  notes: "M7 3h7l5 5v11a2 2 0 0 1-2 2H7a2 2 0 0 1-2-2V5a2 2 0 0 1 2-2zM14 3v5h5M9 13h6M9 17h4",
  activity: "M3 12h4l3-7 4 14 3-7h4",
  reservations: "M7 11h10a2 2 0 0 1 2 2v6a2 2 0 0 1-2 2H7a2 2 0 0 1-2-2v-6a2 2 0 0 1 2-2zM8 11V7a4 4 0 0 1 8 0v4",
  problems: "M12 4l9.5 16h-19zM12 10v4M12 17v.1",
  needs: "M3 13l3-8h12l3 8v5a1 1 0 0 1-1 1H4a1 1 0 0 1-1-1zM3 13h5l1.5 3h5l1.5-3h5",
  review: "M6 3h12a1 1 0 0 1 1 1v16a1 1 0 0 1-1 1H6a1 1 0 0 1-1-1V4a1 1 0 0 1 1-1zM9 10h6M12 7v6M9 17h6",
  folder: "M3 7a2 2 0 0 1 2-2h4l2 2.5h8a2 2 0 0 1 2 2V17a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2z",
  search: "M11 4a7 7 0 1 0 0 14 7 7 0 0 0 0-14zM16 16l5 5",
  good: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zM8 12.5l3 3 5-6",
};

export const icon = (name) => svg("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: icons[name] }));

/** A message of the daemon's, with its `commands` set as code. */
export const sentence = (text) =>
  text.replace(/\b\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-]\d\d:\d\d)(?![\w.]*["/])/g, moment)
    .replace(/^(?!syncd)[a-z](?=[a-z]* )/, (c) => c.toUpperCase()).split("`").map((part, i) => (i % 2 ? h("code", part) : part));

export const empty = (iconName, title, ...help) => h("div.empty", icon(iconName), h("h2", title), h("p", ...help));

export const heading = (title, subtitle, ...controls) =>
  h("header.heading", h("div", h("h1", title), subtitle && h("p.quiet", subtitle) || null), h("div.controls", ...controls));

export const when = (time) => h("time", { datetime: time, title: moment(time) }, fromNow(time));

export function avatar(by) {
  const tone = [...by].reduce((sum, c) => sum + c.codePointAt(0), 0) % 5;
  return h("span.avatar", { "data-tone": by === "disk" ? null : tone, "aria-hidden": "true" }, [...writer(by)][0].toUpperCase());
}

/** The way to a file. It ends in the file's name if the title does not already say that. */
export function breadcrumbs(path, title) {
  const folders = folderOf(path).split("/").filter(Boolean);
  return h("nav.crumbs", { "aria-label": "Folder" }, h("a", { href: "#/" }, live.status?.vault ?? "Notes"),
    folders.map((name, i) => [h("span", "/"), h("a", { href: href("search", "", { folder: folders.slice(0, i + 1).join("/") }) }, name)]),
    title !== noteName(path) && [h("span", "/"), baseName(path)]);
}

/** A menu that sets one parameter of the address. Choices are [value, label]. */
export function filter(route, param, label, choices) {
  const chosen = route.params[param] ?? "";
  if (!choices.some(([value]) => value === chosen)) choices = [...choices, [chosen, chosen]];
  const onchange = (event) => (location.hash = route.with({ [param]: event.target.value }));
  return h("select", { "aria-label": label, name: param, "data-set": chosen !== "", onchange },
    choices.map(([value, text]) => h("option", { value, selected: value === chosen }, text)));
}

const maxDiffLines = 5000;

export function diff(unified) {
  const lines = withLastLineKept(unified.replace(/\n$/, "").split("\n"));
  const first = lines.findIndex((line) => line.startsWith("@@"));
  if (first < 0) return h("p.diff.same", "The texts are the same.");
  let before = 0, after = 0;
  const shown = lines.slice(first, first + maxDiffLines), reworded = rewordings(shown);
  const rows = shown.map((line, i) => {
    const hunk = line.match(/^@@ -(\d+)\S* \+(\d+)/);
    const row = (kind, ...cells) => h("tr." + kind, cells.map((cell) => h("td", cell)));
    if (hunk) {
      [before, after] = [Number(hunk[1]), Number(hunk[2])];
      return i > 0 && row("gap", "", "", "", "⋯");
    }
    if (line[0] === "+") return row("added", "", after++, "+", reworded.get(i) ?? line.slice(1));
    if (line[0] === "-") return row("removed", before++, "", "−", reworded.get(i) ?? line.slice(1));
    if (line[0] === "\\") return row("gap", "", "", "", "no line end here");
    return row("kept", before++, after++, "", line.slice(1));
  });
  return h("div.diff", h("table", h("tbody", rows)), lines.length - first > maxDiffLines &&
    h("details.rest", h("summary", `${(lines.length - first - maxDiffLines).toLocaleString()} more lines`), h("pre", lines.slice(first + maxDiffLines).join("\n"))));
}

/** A whole text as a diff that adds it. */
export const asAdded = (text) => "@@ -0,0 +1 @@\n" + text.replace(/\n$/, "").split("\n").map((line) => "+" + line).join("\n");

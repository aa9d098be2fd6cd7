// A base's view as a table or as cards: of a .base file, an embed of one, or a code block.
import { get, url } from "../api.js";
import { h } from "../dom.js";
import { count, noteName } from "../format.js";
import { paged } from "../paging.js";
import { icon, sentence } from "../parts.js";
import { fileHref, href } from "../route.js";
import { choose, visit } from "../visit.js";
import { cell } from "./cell.js";

/** Fills in each place that the renderer has left for a base. */
export function fillBases(body, signal) {
  return Promise.all([...body.querySelectorAll(".md-base")].map(async (place, i) => {
    const { base: path, view, this: self } = place.dataset;
    const choice = `base ${i} ${path}`;
    const asked = { path, text: place.textContent, self, view: visit.choices[choice] ?? view };
    try {
      const title = Boolean(path) && h("a.quiet", { href: href("file", path) }, noteName(path));
      place.replaceChildren(await base(asked, (name) => choose(choice, name), signal, title));
    } catch (error) {
      if (signal.aborted) throw error;
      place.append(h("p.banner.bad", sentence(error.message)));
    }
  }));
}

/** A saved base has a `path`, and any other a `text`. `pick` is called with the name of another view. */
export async function base({ path, text, self, view }, pick, signal, title) {
  const asked = { view: view || undefined, this: self };
  const table = path
    ? await paged("bases/" + path, "rows", asked, signal)
    : await paged("query", "rows", {}, signal, { body: { base: text, ...asked } });
  const groups = [...Map.groupBy(table.rows, (row) => JSON.stringify(row.group)).values()];
  const menu = h("select", { "aria-label": "View", onchange: ({ target }) => pick(target.value) },
    table.views.map((name) => h("option", { value: name, selected: name === table.view }, name)));
  return h("section.base",
    h("header", table.views.length > 1 ? menu : h("strong", table.view), h("span.quiet", count(table.total, "result")), title),
    table.warnings?.map((warning) => h("p.banner", sentence(warning))),
    table.total === 0 ? h("p.same", "No file matches this view.") : table.type === "cards" ? await cards(table, groups, signal) : grid(table, groups),
    table.more);
}

const namesFile = ({ name }) => ["file.name", "file.basename", "file.path"].includes(name);

const groupName = (table, [row]) => [h("span.quiet", table.group_by.label + " "), row.group === null ? "None" : cell(row.group, row.links)];

function grid(table, groups) {
  const { columns, summaries } = table;
  // Every row must lead to its file, also in a view that shows no name.
  const opener = !columns.some(namesFile);
  const value = (row, column) =>
    namesFile(column) ? h("a", { href: fileHref(row.path) }, String(row.values[column.name])) : cell(row.values[column.name], row.links);
  const line = (row) => h("tr", { "data-key": row.path },
    opener && h("td.opener", h("a", { href: fileHref(row.path), "aria-label": row.path, title: row.path }, columns.length ? icon("notes") : row.path)),
    columns.map((column) => h("td", { "data-number": typeof row.values[column.name] === "number" }, value(row, column))));
  const summary = ({ name, summary: label }) => h("td", label && [h("span.quiet", label + " "), cell(summaries[name])]);
  return h("div.base-table", h("table",
    h("thead", h("tr", opener && h("td"), columns.map(({ label }) => h("th", { scope: "col" }, label)))),
    groups.map((rows) => h("tbody",
      table.group_by && h("tr", h("th", { scope: "rowgroup", colspan: columns.length + Number(opener) }, groupName(table, rows))),
      rows.map(line))),
    columns.some((column) => column.summary) && h("tfoot", h("tr", opener && h("td"), columns.map(summary)))));
}

async function cards(table, groups, signal) {
  const covers = await coverAddresses(table.rows, signal);
  const field = (row, { name, label }) => row.values[name] !== null && [h("dt", label), h("dd", cell(row.values[name], row.links))];
  const card = (row) => h("div.base-card", { "data-key": row.path },
    h("a", { href: fileHref(row.path) },
      table.image && h("div.cover", covers.has(row.image) ? h("img", { src: covers.get(row.image), alt: "", loading: "lazy" }) : icon("notes")),
      h("strong", noteName(row.path))),
    h("dl", table.columns.filter((column) => !namesFile(column)).map((column) => field(row, column))));
  return groups.map((rows) => [table.group_by && h("p.group", groupName(table, rows)), h("div.base-cards", rows.map(card))]);
}

/** The addresses of the covers that are pictures in the vault, each naming its version. A remote one is never fetched. */
async function coverAddresses(rows, signal) {
  const paths = new Set(rows.map((row) => row.image ?? "").filter((path) => /\.(png|jpe?g|gif|webp|avif|bmp|svg)$/i.test(path) && !path.includes("://")));
  const found = await Promise.allSettled([...paths].map((path) => get("locate/" + path, {}, signal)));
  return new Map(found.flatMap(({ value: at }) => (at ? [[at.path, url("files/" + at.path, { v: at.hash.slice(0, 12) })]] : [])));
}

// What a person may want to mend.
import { get } from "../api.js";
import { h } from "../dom.js";
import { count } from "../format.js";
import { paged } from "../paging.js";
import { empty, heading, sentence } from "../parts.js";
import { fileHref, href } from "../route.js";

// The gravest first.
const kinds = {
  sync_conflict: "Sync conflict",
  overwritten_edit: "Overwritten edit",
  late_save: "Late save",
  reserved_edit: "Edited while reserved",
  unreadable: "Unreadable",
  too_large: "Too large",
  frontmatter: "Frontmatter",
  duplicate_permalink: "Duplicate permalink",
  encoding: "Encoding",
  symlink: "Symlink",
  broken_link: "Broken link",
};

export default async function problems(route, signal) {
  const totals = await Promise.all(Object.keys(kinds).map(async (kind) => [kind, (await get("problems", { kind, limit: 1 }, signal)).total]));
  const found = totals.filter(([, total]) => total > 0);
  const [kind] = found.find(([kind]) => kind === route.params.kind) ?? found[0] ?? [];
  const { problems, more } = kind ? await paged("problems", "problems", { kind }, signal) : { problems: [] };
  const node = h("div.page",
    heading("Problems", count(found.reduce((sum, [, total]) => sum + total, 0), "thing") + " to look at"),
    kind
      ? h("nav.tabs", { "aria-label": "Kind" }, found.map(([each, total]) =>
        h("a", { href: href("problems", "", { kind: each }), "aria-current": each === kind && "true" }, kinds[each], h("small", total.toLocaleString()))))
      : empty("good", "All is well", "No broken links, sync conflicts or files that syncd cannot read."),
    h("ol.rows", problems.map(row)),
    more);
  return { title: "Problems", node };
}

function row({ kind, path, line, message, related }) {
  const [address, label] = {
    sync_conflict: [href("conflict", path, { with: related }), "Compare"],
    overwritten_edit: [href("needs"), "Reapply or dismiss"],
    late_save: [href("history", path), "History"],
    reserved_edit: [href("history", path), "History"],
    symlink: [], unreadable: [], too_large: [],
  }[kind] ?? [fileHref(path, { line }), `line ${line}`];
  return h("li", h(address ? "a.row" : "div.row", { href: address, "data-row": Boolean(address) },
    h("div.row-head", h("strong", path), h("small", label)),
    h("p.snippet.whole", sentence(message))));
}

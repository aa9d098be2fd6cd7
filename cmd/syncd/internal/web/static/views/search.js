// Search, which with no query lists the notes that changed last.
import { list } from "../api.js";
import { h } from "../dom.js";
import { count, folderOf, noteName, withoutMarks } from "../format.js";
import { empty, filter, heading, icon, more, sentence, when } from "../parts.js";
import { fileHref, isNote } from "../route.js";
import { overview } from "../sidebar.js";

export default async function search(route, signal) {
  const { q = "", tag, folder, sort } = route.params;
  const asked = q.trim() !== "";
  const [reply, inside] = await Promise.all([
    list("search", "hits", route.count, { q: asTyped(q), filter: narrowing(tag, folder), sort: sort ?? (asked ? "score" : "modified") }, signal),
    folder ? list("folders", "nodes", 1000, { folder }, signal) : { nodes: [] },
  ]);
  const subfolders = inside.nodes.filter((node) => node.type === "directory");
  const attachments = asked || tag ? [] : inside.nodes.filter((node) => node.type === "file" && !isNote(node.path) && !/\.canvas$/i.test(node.path));
  const title = asked ? "Search" : folder ?? (tag ? "#" + tag : "Notes");
  const node = h("div.page",
    heading(title, count(reply.total, "note"),
      filter(route, "folder", "Folder", [["", "All folders"], ...overview.folders.map((path) => [path, path])]),
      filter(route, "tag", "Tag", [["", "All tags"], ...overview.tags.map((t) => [t.tag, "#" + t.tag])]),
      filter(route, "sort", "Order", [["", asked ? "Best match" : "Last changed"], ...(asked ? [["modified", "Last changed"]] : []), ["title", "Title"], ["path", "Path"]])),
    subfolders.length > 0 && h("div.chips", subfolders.map((sub) => h("a.button", { href: route.with({ folder: sub.path, show: null }) }, icon("folder"), sub.name))),
    reply.notice && h("p.banner", sentence(reply.notice)),
    reply.hits.length ? h("ol.rows", reply.hits.map((hit) => row(hit, asked))) : !attachments.length && nothing(route, reply),
    more(route, reply.hits.length, reply.total),
    attachments.length > 0 && [h("h2.label", "Attachments"), h("ol.rows", attachments.map((file) =>
      h("li", h("a.row", { href: fileHref(file.path), "data-row": true }, file.name))))]);
  return { title: asked ? q : title, node };
}

/** Lets a last plain word, which may be half typed, match as a prefix too. */
function asTyped(query) {
  if (/["/([]/.test(query)) return query;
  return query.replace(/(?<=^|\s)(?!OR$)[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}]{2,}$/u, "($& OR $&*)");
}

function narrowing(tag, folder) {
  const quoted = (text) => `"${text.replace(/["\\]/g, "\\$&")}"`;
  const literal = (text) => text.replace(/[\\/^$.*+?()[\]{}|]/g, "\\$&");
  return [tag && `tag:${quoted(tag)}`, folder && `path:/^${literal(folder)}\\//`].filter(Boolean).join(" ");
}

function row(hit, asked) {
  const snippets = asked ? hit.snippets.filter((s, i) => i === 0 || s.matches.length).slice(0, 2) : [];
  return h("li", h("a.row", { href: fileHref(hit.path, { line: snippets[0]?.line }), "data-row": true },
    h("div.row-head", h("strong", hit.title), h("span.where", hit.title === noteName(hit.path) ? folderOf(hit.path) : hit.path), when(hit.modified)),
    snippets.map((snippet) => h("p.snippet", highlighted(snippet)))));
}

function highlighted({ text, matches }) {
  const [start, end] = ["\uE000", "\uE001"]; // private-use characters, which carry the matches through withoutMarks
  const bytes = new TextEncoder().encode(text); // the offsets count bytes
  const slice = (from, to) => new TextDecoder().decode(bytes.subarray(from, to)).replace(/[\uE000\uE001]/g, "");
  let marked = "", at = 0;
  for (const [from, to] of matches) {
    marked += slice(at, from) + start + slice(Math.max(at, from), to) + end;
    at = to;
  }
  marked += slice(at);
  const tidy = withoutMarks(marked); // which can drop a match in a link's target
  return (tidy.includes(start) || !matches.length ? tidy : marked).split(/\uE000([^\uE001]*)\uE001?/)
    .map((part, i) => (i % 2 ? h("mark", part) : part.replaceAll(end, "")));
}

function nothing(route, reply) {
  const { q, tag, folder } = route.params;
  if (!q && !tag && !folder) return empty("notes", "No notes yet", "A Markdown file that you save in this vault's folder appears here at once.");
  const respelled = reply.suggestion?.replace(/\((\S+) OR \S+\*\)$/, "$1");
  return empty("search", "Nothing matches",
    respelled && ["Did you mean ", h("a", { href: route.with({ q: respelled }) }, respelled), "? "],
    tag || folder
      ? h("a", { href: route.with({ tag: null, folder: null }) }, "Look in the whole vault.")
      : ["Try fewer words, ", h("code", "this OR that"), ", ", h("code", "typo~"), " or ", h("code", "/a regex/"), "."]);
}

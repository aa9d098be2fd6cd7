// Search, which with no query lists the notes that changed last.
import { h } from "../dom.js";
import { baseName, count, folderOf, noteName, withoutMarks } from "../format.js";
import { paged } from "../paging.js";
import { empty, filter, heading, icon, sentence, when } from "../parts.js";
import { fileHref } from "../route.js";
import { overview } from "../sidebar.js";

export default async function search(route, signal) {
  const { q = "", tag, folder, sort } = route.params;
  const asked = q.trim() !== "";
  const [reply, inside, others] = await Promise.all([
    paged("search", "hits", { q, typing: asked || null, filter: narrowing(tag, folder), sort: sort ?? (asked ? "score" : "modified") }, signal),
    folder ? paged("folders", "nodes", { folder, only: "folders" }, signal) : { nodes: [] },
    tag || !(asked || folder) ? { files: [] }
      : asked ? paged("files", "files", { q, folder }, signal, { size: 5 }) : paged("folders", "nodes", { folder, only: "attachments" }, signal),
  ]);
  const subfolders = inside.nodes;
  const files = others.files ?? others.nodes;
  const attachments = files.length > 0 && h("section.attachments", { "data-key": "files" }, h("h2.label", "Attachments and bases"), h("ol.rows", files.map(({ path }) =>
    h("li", { "data-key": path }, h("a.row", { href: fileHref(path), "data-row": true }, h("div.row-head", h("strong", baseName(path)), h("span.where", folderOf(path))))))), others.more);
  const namesFile = files.some(({ path }) => baseName(path).toLowerCase() === q.trim().toLowerCase());
  const title = asked ? "Search" : folder ?? (tag ? "#" + tag : "Notes");
  const node = h("div.page",
    heading(title, count(reply.total, "note") + (files.length ? `, ${count(others.total, "other file")}` : ""),
      filter(route, "folder", "Folder", [["", "All folders"], ...overview.folders.map((path) => [path, path])]),
      filter(route, "tag", "Tag", [["", "All tags"], ...overview.tags.map((t) => [t.tag, "#" + t.tag])]),
      filter(route, "sort", "Order", [["", asked ? "Best match" : "Last changed"], ...(asked ? [["modified", "Last changed"]] : []), ["title", "Title"], ["path", "Path"]])),
    subfolders.length > 0 && h("div.chips", subfolders.map((sub) => h("a.button", { href: route.with({ folder: sub.path }) }, icon("folder"), sub.name)), inside.more),
    reply.notice && h("p.banner", sentence(reply.notice)),
    namesFile && attachments,
    reply.hits.length ? h("ol.rows.hits", reply.hits.map((hit) => row(hit, asked))) : !attachments && nothing(route, reply),
    reply.more,
    !namesFile && attachments);
  return { title: asked ? q : title, node };
}

function narrowing(tag, folder) {
  const quoted = (text) => `"${text.replace(/["\\]/g, "\\$&")}"`;
  const literal = (text) => text.replace(/[\\/^$.*+?()[\]{}|]/g, "\\$&");
  return [tag && `tag:${quoted(tag)}`, folder && `match-case:(path:/^${literal(folder)}\\//)`].filter(Boolean).join(" ");
}

function row(hit, asked) {
  const snippets = asked ? hit.snippets.filter((s, i) => i === 0 || s.matches.length).slice(0, 2) : [];
  return h("li", { "data-key": hit.path }, h("a.row", { href: fileHref(hit.path, { line: snippets[0]?.line }), "data-row": true },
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
  const respelled = reply.suggestion;
  return empty("search", "Nothing matches",
    respelled && ["Did you mean ", h("a", { href: route.with({ q: respelled }) }, respelled), "? "],
    tag || folder
      ? h("a", { href: route.with({ tag: null, folder: null }) }, "Look in the whole vault.")
      : ["Try fewer words, ", h("code", "this OR that"), ", ", h("code", "typo~"), " or ", h("code", "/a regex/"), "."]);
}

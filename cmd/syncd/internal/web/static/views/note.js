// A note, with its properties, outline, backlinks and neighbours.
import { get } from "../api.js";
import { h, renderedNote } from "../dom.js";
import { size } from "../format.js";
import { breadcrumbs, sentence, when } from "../parts.js";
import { blockAt, reveal } from "../reveal.js";
import { href } from "../route.js";
import { fillBases } from "./base.js";
import { connections } from "./connections.js";
import { frontmatter } from "./frontmatter.js";
import { outline } from "./outline.js";

export default async function note(route, _, signal) {
  const [note, related] = await Promise.all([get("render/" + route.path, { at: route.params.at }, signal), connections(route.path, signal)]);
  const body = renderedNote(note.html);
  const opening = body.firstElementChild;
  const repeatsTitle = opening?.matches("h1") && opening.textContent.trim() === note.title;
  if (repeatsTitle) opening.remove();
  body.onclick = followFootnote;
  await fillBases(body, signal);
  const { line, at } = route.params;
  const contents = outline(note.path, note.headings.slice(repeatsTitle ? 1 : 0));

  const node = h("div.with-rail",
    h("article",
      h("div.note-bar", breadcrumbs(note.path, note.title), h("a.button", { href: href("history", note.path) }, "History")),
      h("h1.note-title", { "data-line": repeatsTitle && opening.dataset.line }, note.title),
      h("p.note-facts", "Changed ", when(note.modified), " · ", size(note.size)),
      note.problems.map(warning),
      note.notice && h("p.banner", note.notice),
      at && !note.anchor_line && h("p.banner", `This note has no ${at.startsWith("^") ? "block" : "heading"} “${at}”.`),
      frontmatter(note),
      body.hasChildNodes() && note.html.trim() ? body : h("p.quiet", "This note has no text.")),
    h("aside.rail", contents.beside, related.picture, related.backlinks),
    contents.floating);
  return { title: note.title, node, arrive: (main) => reveal(blockAt(main, line ?? note.anchor_line, at)) };
}

const warning = (problem) => h("p.banner", sentence(problem.message),
  problem.kind === "sync_conflict" && problem.related && [" ", h("a", { href: href("conflict", problem.path, { with: problem.related }) }, "Compare them")]);

/** A footnote's link is no address of the page's, and its ID may recur in an embed. */
function followFootnote(event) {
  const link = event.target.closest('a[href^="#"]:not([href^="#/"])');
  if (!link) return;
  event.preventDefault();
  const within = link.closest(".md-embed, .markdown");
  reveal([...within.querySelectorAll("[id]")].find((e) => "#" + e.id === link.getAttribute("href") && e.closest(".md-embed, .markdown") === within));
}

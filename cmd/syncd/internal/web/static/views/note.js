// A note, with its properties, outline, backlinks and neighbours.
import { get } from "../api.js";
import { h, renderedNote } from "../dom.js";
import { size, withoutMarks } from "../format.js";
import { breadcrumbs, sentence, when } from "../parts.js";
import { href } from "../route.js";
import { connections } from "./connections.js";
import { properties } from "./properties.js";

export default async function note(route, signal) {
  const [note, related] = await Promise.all([get("render/" + route.path, { at: route.params.at }, signal), connections(route.path, signal)]);
  const body = renderedNote(note.html);
  const opening = body.firstElementChild;
  const repeatsTitle = opening?.matches("h1") && opening.textContent.trim() === note.title;
  if (repeatsTitle) opening.remove();
  body.addEventListener("click", followFootnote);

  const node = h("div.with-rail",
    h("article",
      h("div.note-bar", breadcrumbs(note.path, note.title), h("a.button", { href: href("history", note.path) }, "History")),
      h("h1.note-title", note.title),
      h("p.note-facts", "Changed ", when(note.modified), " · ", size(note.size)),
      note.problems.map(warning),
      note.notice && h("p.banner", note.notice),
      properties(note),
      body.hasChildNodes() && note.html.trim() ? body : h("p.quiet", "This note has no text.")),
    h("aside.rail", related.picture, outline(note, repeatsTitle), related.backlinks));
  return { title: note.title, node, arrive: (main) => reveal(wanted(main, route.params, note.anchor_line)) };
}

const warning = (problem) => h("p.banner", sentence(problem.message),
  problem.kind === "sync_conflict" && problem.related && [" ", h("a", { href: href("conflict", problem.path, { with: problem.related }) }, "Compare them")]);

function outline(note, skipFirst) {
  const headings = note.headings.slice(skipFirst ? 1 : 0);
  const top = headings.reduce((level, heading) => Math.min(level, heading.level), 6);
  const shown = headings.filter((heading) => heading.level <= top + 1).slice(0, 100);
  return shown.length > 1 && h("section.outline", h("h2", "On this page"), h("div", shown.map((heading) =>
    h("a", { href: href("note", note.path, { line: heading.line }), "data-inner": heading.level > top }, withoutMarks(heading.text)))));
}

/** The block that the address names: by a line, a ^block ID or a path of headings, whose line the server finds. */
function wanted(main, { line, at }, anchorLine) {
  const blocks = [...main.querySelectorAll("[data-line], [data-block]")];
  if (!line && at?.startsWith("^")) return blocks.find((block) => block.dataset.block === at.slice(1).toLowerCase());
  return blocks.findLast((block) => Number(block.dataset.line) <= (line || anchorLine) && !block.closest(".footnotes"));
}

function reveal(block) {
  if (!block) return;
  for (let fold = block.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
  const { top, bottom } = block.getBoundingClientRect();
  if (top < 70 || bottom > innerHeight * 0.7) block.scrollIntoView();
  block.animate({ backgroundColor: ["#e9b8304d", "#e9b8304d", "transparent"] }, 1800);
}

/** A footnote's link is no address of the page's, and its ID may recur in an embed. */
function followFootnote(event) {
  const link = event.target.closest('a[href^="#"]:not([href^="#/"])');
  if (!link) return;
  event.preventDefault();
  const within = link.closest(".md-embed, .markdown");
  reveal([...within.querySelectorAll("[id]")].find((e) => "#" + e.id === link.getAttribute("href") && e.closest(".md-embed, .markdown") === within));
}

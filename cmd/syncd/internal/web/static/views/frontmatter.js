// A note's properties, which the server has set as they were typed.
import { h, renderedNote } from "../dom.js";

const foldedFrom = 9;

export function frontmatter(note) {
  const properties = note.shown_properties;
  const row = ({ key, line, html }) => h("div", { "data-line": line }, h("dt", key), h("dd", ...renderedNote(html).childNodes));
  return [
    Boolean(note.frontmatter) && asTyped(note),
    properties.length > 0 && h("details.properties", { open: properties.length < foldedFrom || !note.html.trim() },
      h("summary", "Properties"), h("dl", properties.map(row))),
  ];
}

/** Frontmatter that has a problem, with the lines at fault marked. */
function asTyped(note) {
  const faulty = new Set(note.problems.filter(({ kind }) => kind === "frontmatter").map(({ line }) => line));
  const lines = note.frontmatter.trimEnd().split("\n");
  return h("pre.frontmatter", lines.map((text, i) => h("span", { "data-line": i + 1, "data-faulty": faulty.has(i + 1) }, text + "\n")));
}

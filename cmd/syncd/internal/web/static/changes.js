// How a change to one file is shown, in a preview and afterwards.
import { h } from "./dom.js";
import { diff, sentence } from "./parts.js";

export const badge = ({ kind, repair }) => h("span.badge", { "data-kind": repair ? null : kind }, repair ? "links" : kind);

export const pathsOf = ({ path, from }) => [Boolean(from) && h("span.quiet", from + " → "), path];

/** A fold with a change's diff, which is built only once it is opened. It is for dialogs, which are never redrawn. */
export function foldedChange(change, open) {
  const summary = h("summary", badge(change), h("span.path", pathsOf(change)));
  const ontoggle = ({ target }) => target.childElementCount === 1 && target.append(effect(change));
  // One that starts open is built now. Its toggle comes later, and would move the dialog's buttons from under the pointer.
  return h("details.file", { open, ontoggle }, summary, open && effect(change));
}

export function effect({ kind, diff: unified, notice }) {
  if (unified) return diff(unified);
  if (notice) return h("p.same", sentence(notice + "."));
  return h("p.same", kind === "moved" ? "Its text is unchanged." : "There is no text to compare.");
}

/** The lines that stand in the way of a merge. */
export const clashes = (conflicts) => conflicts.map(({ line, disk, yours }) => h("div.clash",
  h("p", h("strong", `Line ${line}`), " now reads"), h("pre", disk), h("p", "where this would put"), h("pre", yours)));

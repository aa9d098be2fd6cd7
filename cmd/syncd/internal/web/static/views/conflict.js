// A sync tool's conflict copy, against its original.
import { get } from "../api.js";
import { h } from "../dom.js";
import { noteName } from "../format.js";
import { diff, heading } from "../parts.js";
import { fileHref } from "../route.js";

export default async function conflict({ path, params }, signal) {
  const original = params.with;
  const comparison = await get("compare", { from: original, to: path }, signal);
  const title = "Sync conflict in " + noteName(original);
  const side = (kind, sign, label, file) => h("p", h("span.badge", { "data-kind": kind }, `${sign} ${label}`), h("a", { href: fileHref(file) }, file));
  const node = h("div.page",
    heading(title, "Two machines changed this note at once. Put what you want to keep in the original, then delete the copy."),
    h("div.legend", side("deleted", "−", "original", original), side("created", "+", "copy", path)),
    diff(comparison.diff));
  return { title, node };
}

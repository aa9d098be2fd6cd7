// A sync tool's conflict copy, against its original.
import { get, url } from "../api.js";
import { confirmWrite } from "../confirm.js";
import { h } from "../dom.js";
import { restoreButton } from "../follow.js";
import { moment, noteName, size } from "../format.js";
import { canWrite } from "../identity.js";
import { diff, empty, heading } from "../parts.js";
import { fileHref, href, isNote } from "../route.js";
import { preview } from "./file.js";

export default async function conflict({ path, params }, signal) {
  const [copy, original] = await Promise.all([path, params.with].map((file) => file && get("locate/" + file, {}, signal)));
  const title = "Sync conflict in " + noteName(original?.path ?? path);
  const back = h("a.button", { href: href("needs") }, "Back to what needs you");
  if (copy.deleted || copy.path !== path) {
    const state = empty("good", "This conflict is settled", copy.deleted ? "The copy was deleted." : `The copy is now ${copy.path}.`);
    state.append(h("div.chips", back, original && h("a.button", { href: fileHref(original.path) }, "Open the original"), copy.deleted && restoreButton(copy.path)));
    return { title, node: h("div.page", state) };
  }
  const both = original && !original.deleted;
  const comparison = both && (await get("compare", { from: original.path, to: path }, signal));
  const side = (kind, sign, label, file) => h("p", h("span.badge", { "data-kind": kind }, `${sign} ${label}`),
    h("a", { href: fileHref(file.path) }, file.path), h("small.quiet", `${size(file.size)} · ${moment(file.modified)}`));
  const whole = async (label, file) => h("figure.preview", h("figcaption.label", label), await preview(file.path, url("files/" + file.path, { v: file.hash.slice(0, 12) }), signal));
  const remove = () => confirmWrite({ route: (isNote(path) ? "notes/" : "files/") + path, method: "DELETE", title: "Delete the conflict copy?", verb: "Delete", done: "Deleted" });
  const node = h("div.page",
    heading(title, both ? "Two machines changed this file at once. Put what you want to keep in the original, then delete the copy." : "Its original is gone. Rename the copy to keep it, or delete it.",
      back, canWrite() && h("button", { onclick: remove }, "Delete the copy")),
    h("div.legend", both && side("deleted", "−", "original", original), side("created", "+", "copy", copy)),
    both && (comparison.binary || /\.svg$/i.test(path)) && h("div.pair", await whole("Original", original), await whole("Copy", copy)),
    both && !comparison.binary && diff(comparison.diff));
  return { title, node };
}

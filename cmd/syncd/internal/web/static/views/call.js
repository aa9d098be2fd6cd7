// What one call changed, file by file, whatever has become of those files since.
import { badge, effect, pathsOf } from "../changes.js";
import { h } from "../dom.js";
import { count, moment, writer } from "../format.js";
import { canWrite } from "../identity.js";
import { paged } from "../paging.js";
import { heading } from "../parts.js";
import { fileHref, href } from "../route.js";
import { undoCall } from "./undo.js";

export default async function call(route, signal) {
  const { changes, total, more } = await paged("activity/call", "changes", { revision: route.path }, signal, { size: 20 });
  const [first] = changes;
  const title = total === 1 ? `${first.path} was ${first.kind}` : count(total, "change") + " in one call";
  const node = h("div.page",
    heading(title, `${writer(first.by)} · ${moment(first.time)}`,
      canWrite() && !first.initial && h("button", { onclick: () => undoCall(first.revision, first.path, total) }, "Undo")),
    changes.map(changed),
    more);
  return { title, node };
}

const changed = (change) => h("section.file", { "data-key": change.revision },
  h("header", badge(change), h("span.path", pathsOf(change)),
    Boolean(change.now) && h("a", { href: fileHref(change.now) }, change.now === change.path ? "Open" : `Now at ${change.now}`),
    h("a", { href: href("history", change.now || change.path) }, "History")),
  effect(change));

// What remains of one writer's work, to keep or take back hunk by hunk.
import { get, vault } from "../api.js";
import { confirmWrite } from "../confirm.js";
import { h } from "../dom.js";
import { count, writer } from "../format.js";
import { canWrite } from "../identity.js";
import { paged } from "../paging.js";
import { avatar, empty, filter, heading } from "../parts.js";
import { drawAgain } from "../visit.js";
import { fileOfHunks, hunkIDs } from "./hunks.js";

const periods = [["", "All that is kept"], ["1h", "Last hour"], ["1d", "Last 24 hours"], ["7d", "Last 7 days"]];
const mostRemembered = 5000;

export default async function review(route, signal) {
  const { by, since } = route.params;
  const [{ writers }, work] = await Promise.all([
    get("activity", { limit: 1 }, signal),
    by && paged("review", "files", { by, since }, signal, { size: 20 }),
  ]);
  if (!by) return whose(route, writers);
  const kept = keptHunks(by);
  const unjudged = hunkIDs(work.files).filter((id) => !kept.has(id)).length;
  const judge = (file) => ({ id }) => ({
    settled: kept.has(id) && "kept",
    controls: [
      h("button.small", { onclick: () => kept.toggle(id) }, kept.has(id) ? "Show" : "Keep"),
      canWrite() && !kept.has(id) && h("button.small", { onclick: () => takeBack(work, file, id) }, "Take back"),
    ],
  });
  const title = by === "disk" ? "Changes made outside syncd" : `${by}'s work`;
  const node = h("div.page",
    heading(title, work.total > 0 && `${count(work.total, "file")} · ${count(unjudged, "change")} to look at${work.more ? " in those shown" : ""}`,
      filter(route, "by", "Writer", writers.map((name) => [name, writer(name)])),
      filter(route, "since", "Since", /^\d+$/.test(since) ? [...periods, [since, `After revision ${since}`]] : periods)),
    work.skipped?.length > 0 && h("div.banner", "These cannot be shown:", h("ul", work.skipped.map(({ path, reason }) => h("li", `${path}: ${reason}`)))),
    work.total === 0 && empty("good", "Nothing to review", "Nothing remains of this writer's changes in that time."),
    work.files.map((file) => fileOfHunks(file, judge(file), file.kind !== "deleted")),
    work.more);
  return { title, node };
}

function whose(route, writers) {
  const node = h("div.page",
    heading("Review", "All that one writer did, as one diff, with others' edits left out"),
    writers.length === 0 && empty("review", "Nothing has changed yet", "Once an agent has written, its work can be kept or taken back here, piece by piece."),
    h("ol.rows", writers.map((by) => h("li", h("a.row.writer", { href: route.with({ by }), "data-row": true }, avatar(by), h("strong", writer(by)))))));
  return { title: "Review", node };
}

const takeBack = ({ by, since }, file, id) =>
  confirmWrite({ route: "undo", body: { by, since, hunks: [id] }, title: `Take back this change to ${file.path}?`, verb: "Take back", done: "Taken back" });

/** Keeping a hunk changes nothing in the vault, so only this browser remembers it. */
function keptHunks(by) {
  const key = JSON.stringify(["kept", vault, by]);
  const ids = new Set(JSON.parse(localStorage.getItem(key)));
  return {
    has: (id) => ids.has(id),
    toggle(id) {
      if (!ids.delete(id)) ids.add(id);
      localStorage.setItem(key, JSON.stringify([...ids].slice(-mostRemembered)));
      drawAgain();
    },
  };
}

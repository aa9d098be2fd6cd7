// Who changed what, newest first, with undo of one change or of a writer's.
import { badge, pathsOf } from "../changes.js";
import { h } from "../dom.js";
import { clock, count, date, moment, writer } from "../format.js";
import { canWrite } from "../identity.js";
import { paged } from "../paging.js";
import { avatar, empty, filter, heading } from "../parts.js";
import { href } from "../route.js";
import { undoCall, undoFrom } from "./undo.js";

export default async function activity(route, signal) {
  const { calls, writers, scanned, more } = await paged("activity", "calls", { by: route.params.by }, signal);
  const runs = [...Map.groupBy(calls, (call) => call.run.since).values()];
  const node = h("div.page",
    heading("Activity", "Changes by agents, commands and editors", filter(route, "by", "Writer", [["", "All writers"], ...writers.map((by) => [by, writer(by)])])),
    calls.length === 0 && empty("activity", "Nothing has changed yet", "Each change to the vault is listed here as it happens, with who made it and a way to take it back."),
    [...Map.groupBy(runs, ([call]) => date(call.first.time))].map(([day, ofDay]) =>
      [h("h2.label", day === date(Date.now()) ? "Today" : day), ofDay.map(run)]),
    more || (scanned && h("p.quiet.origin", `syncd first read this vault on ${moment(scanned)}.`)));
  return { title: "Activity", node };
}

function run(calls) {
  const [{ first: { by }, run }] = calls;
  return h("section.run", { "data-key": run.since },
    h("header", avatar(by), h("strong", writer(by)), h("span.quiet", count(run.changes, "change")),
      h("a.button", { href: href("review", "", { by, since: run.since }) }, "Review"),
      canWrite() && h("button", { "data-undo-by": by, title: "Undo these and all of this writer's later changes", onclick: () => undoFrom(by, run) }, "Undo from here on")),
    h("ol", calls.map(entry)));
}

function entry({ first, changes, repairs }) {
  const { path, revision, time } = first;
  const mended = repairs - (first.repair ? 1 : 0), others = changes - mended - 1;
  return h("li", { "data-key": revision },
    badge(first),
    h("a", { href: href("call", String(revision)), "data-row": true }, pathsOf(first),
      h("span.quiet", others > 0 && ` and ${count(others, "more change")}`, mended > 0 && `, with links in ${count(mended, "file")}`)),
    h("time", { datetime: time, title: moment(time) }, clock(time)),
    canWrite() && h("button.plain", { "data-undo": revision, "aria-label": `Undo the change to ${path}`, onclick: () => undoCall(revision, path, changes) }, "Undo"));
}

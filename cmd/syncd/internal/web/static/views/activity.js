// Who changed what, newest first, with undo of one change or of a writer's.
import { list } from "../api.js";
import { h } from "../dom.js";
import { clock, count, date, moment, writer } from "../format.js";
import { live } from "../live.js";
import { avatar, empty, filter, heading, more } from "../parts.js";
import { href } from "../route.js";
import { confirmWrite } from "../write.js";

const pause = 30 * 60000; // a longer one starts a new run
const writers = new Set(["disk"]);

export default async function activity(route, signal) {
  const { changes, total } = await list("changes", "changes", route.count, { newest: true, by: route.params.by }, signal);
  const made = changes.filter((change) => !change.initial);
  const scan = changes.at(-1)?.initial && changes.at(-1);
  for (const change of made) writers.add(change.by);
  const node = h("div.page",
    heading("Activity", "Changes by agents, commands and editors", filter(route, "by", "Writer", [["", "All writers"], ...[...writers].map((by) => [by, writer(by)])])),
    made.length === 0 && empty("activity", "Nothing has changed yet", "Each change to the vault is listed here as it happens, with who made it and a way to take it back."),
    [...Map.groupBy(made, (change) => date(change.time))].map(([day, ofDay]) =>
      [h("h2.label", day === date(Date.now()) ? "Today" : day), runs(ofDay).map(run)]),
    scan ? h("p.quiet.origin", `syncd first read this vault on ${moment(scan.time)}.`) : more(route, changes.length, total));
  return { title: "Activity", node };
}

/** Splits changes into runs by one writer. */
function runs(changes) {
  const runs = [];
  for (const change of changes) {
    const last = runs.at(-1)?.at(-1);
    if (last?.by === change.by && new Date(last.time) - new Date(change.time) < pause) runs.at(-1).push(change);
    else runs.push([change]);
  }
  return runs;
}

const undo = (title, body) => confirmWrite({ route: "undo", body, title, verb: "Undo", done: "Undone" });

function run(changes) {
  const { by, revision, time } = changes.at(-1);
  const whose = by === "disk" ? "made outside syncd" : `by ${by}`;
  const undoAll = () => undo(`Undo all changes ${whose} since ${moment(time)}?`, { by, since: revision - 1 });
  return h("section.run",
    h("header", avatar(by), h("strong", writer(by)), h("span.quiet", count(changes.length, "change")),
      !live.status?.read_only && h("button", { "data-undo-by": by, title: `Undo these and all later changes ${whose}`, onclick: undoAll }, "Undo from here on")),
    h("ol", changes.map(entry)));
}

const entry = ({ kind, path, from, revision, time }) => h("li",
  h("span.badge", { "data-kind": kind }, kind),
  h("a", { href: href("history", path, { revision }), "data-row": true }, kind === "moved" && h("span.quiet", from + " → "), path),
  h("time", { datetime: time }, clock(time)),
  !live.status?.read_only && h("button.plain", {
    "data-undo": revision, "aria-label": `Undo the change to ${path}`, onclick: () => undo(`Undo this change to ${path}?`, { revision }),
  }, "Undo"));

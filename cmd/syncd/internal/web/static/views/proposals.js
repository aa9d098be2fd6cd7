// Proposals: the list of them, and one, to accept in whole or in part or to reject.
import { get } from "../api.js";
import { confirmWrite } from "../confirm.js";
import { h } from "../dom.js";
import { count, moment } from "../format.js";
import { canWrite } from "../identity.js";
import { paged } from "../paging.js";
import { empty, heading, when } from "../parts.js";
import { href } from "../route.js";
import { choose, visit } from "../visit.js";
import { fileOfHunks, hunkIDs } from "./hunks.js";

export default async function proposals(route, signal) {
  if (route.path) return proposal(await get("proposals/" + route.path, {}, signal));
  const list = await paged("proposals", "proposals", {}, signal, { size: 20 });
  const node = h("div.page",
    heading("Proposals", "Writes that were stored for you to decide on"),
    list.total === 0 && empty("review", "No proposals", "The writes of a token made with ", h("code", "syncd token create --propose"), " wait here, and change no file."),
    h("ol.rows", list.proposals.map(proposalRow)),
    list.more);
  return { title: "Proposals", node };
}

export const proposalRow = ({ id, by, status, files, time }) => h("li", { "data-key": id }, h("a.row", { href: href("proposals", String(id)), "data-row": true },
  h("div.row-head", h("strong", `${by} proposes ${count(hunkIDs(files).length, "change")}`), status !== "pending" && statusBadge(status), when(time)),
  h("p.snippet", files.map(({ path, from }) => (from ? `${from} → ${path}` : path)).join(", "))));

const statusBadge = (status) => h("span.badge", { "data-kind": status === "accepted" ? "created" : "deleted" }, status);

function proposal(proposed) {
  const { id, by, status, files, time } = proposed;
  const all = hunkIDs(files);
  const wanted = all.filter((hunk) => !visit.choices[hunk]);
  const open = status === "pending" && canWrite();
  function judge(hunk) {
    if (!open) return { settled: proposed.left_out?.includes(hunk.id) && "left out" };
    const out = Boolean(visit.choices[hunk.id]);
    return { settled: out && "left out", controls: all.length > 1 && h("button.small", { onclick: () => choose(hunk.id, !out) }, out ? "Include" : "Leave out") };
  }
  const title = `Proposal ${id} by ${by}`;
  const node = h("div.page",
    heading(title, `${count(all.length, "change")} to ${count(files.length, "file")} · ${moment(time)}`, open && [
      h("button", { onclick: () => reject(proposed) }, "Reject"),
      h("button.primary", { disabled: wanted.length === 0, onclick: () => accept(proposed, wanted, all) },
        wanted.length === all.length ? "Accept" : `Accept ${wanted.length} of ${all.length}`),
    ]),
    status !== "pending" && verdict(proposed),
    files.map((file) => fileOfHunks(file, judge, status === "pending" && file.kind === "updated")));
  return { title, node };
}

const verdict = ({ status, decided, decided_by: by, reason, revision, left_out: leftOut }) => h("p.verdict",
  statusBadge(status), ` ${leftOut?.length ? "in part " : ""}by ${by} `, when(decided), reason && `: ${reason}`,
  status === "accepted" && revision > 0 && [" · ", h("a", { href: href("call", String(revision)) }, "See or undo what it changed")]);

function accept({ id, by }, wanted, all) {
  const whole = wanted.length === all.length;
  confirmWrite({
    route: `proposals/${id}/accept`, body: whole ? {} : { hunks: wanted }, verb: "Accept", done: "Accepted", evenIfUnchanged: true,
    title: whole ? `Accept ${by}'s proposal?` : `Accept ${wanted.length} of ${by}'s ${all.length} changes?`,
    note: !whole && "The rest of the proposal is dropped.",
  });
}

function reject({ id, by }) {
  const reason = h("textarea", { rows: 3 });
  confirmWrite({
    route: `proposals/${id}/reject`, body: () => ({ reason: reason.value }), title: `Reject ${by}'s proposal?`, verb: "Reject", done: "Rejected",
    preview: ({ paths }) => [h("p", `No file changes. It would have changed ${paths.join(", ")}.`), h("label.reason", `Tell ${by} why`, reason)],
  });
}

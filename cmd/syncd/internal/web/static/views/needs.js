// The one place for what needs the owner.
import { get, post } from "../api.js";
import { decisions } from "../attention.js";
import { confirmWrite } from "../confirm.js";
import { h } from "../dom.js";
import { count } from "../format.js";
import { canWrite } from "../identity.js";
import { paged } from "../paging.js";
import { empty, heading, sentence } from "../parts.js";
import { fileHref, href } from "../route.js";
import { act } from "../toast.js";
import { proposalRow } from "./proposals.js";
import { holders } from "./reservations.js";

export default async function needs(_, signal) {
  const [{ file_reservations: leases }, proposals, overwritten, conflicts, late] = await Promise.all([
    get("reservations", {}, signal),
    paged("proposals", "proposals", { status: "pending" }, signal, { size: 20 }),
    ...decisions.map((kind) => paged("problems", "problems", { kind }, signal, { size: 20 })),
  ]);
  const waiting = proposals.total + overwritten.total + conflicts.total + late.total;
  const section = (name, { total, more }, rows) =>
    total > 0 && h("section", { "data-key": name }, h("h2.label", `${name} · ${total.toLocaleString()}`), h("ol.rows", rows), more);
  const node = h("div.page",
    heading("Needs you", waiting > 0 && count(waiting, "thing") + " to decide", h("a.button", { href: href("proposals") }, "All proposals")),
    waiting === 0 && empty("good", "Nothing needs you", "Agents' proposals, overwritten edits and sync conflicts wait here."),
    section("Proposals", proposals, proposals.proposals.map(proposalRow)),
    section("Overwritten edits", overwritten, overwritten.problems.map(overwrittenRow)),
    section("Sync conflicts", conflicts, conflicts.problems.map(conflictRow)),
    section("Late saves", late, late.problems.map((problem) => item(problem, href("history", problem.path), link(href("history", problem.path), "History")))),
    leases.length > 0 && [h("h2.label", `Reservations · ${leases.length.toLocaleString()}`), holders(leases)]);
  return { title: "Needs you", node };
}

const link = (address, label) => h("a.button.small", { href: address }, label);

const item = ({ path, revision, message }, address, ...controls) => h("li.item", { "data-key": path + revision },
  h("div", h("a", { href: address, "data-row": true }, h("strong", path)), h("p.quiet", sentence(message))),
  h("div.controls", controls));

const conflictRow = (problem) => {
  const address = href("conflict", problem.path, { with: problem.related });
  return item(problem, address, link(address, problem.related ? "Compare" : "Look"));
};

function overwrittenRow(problem) {
  const { path, line, revision, by } = problem;
  const reapply = () => confirmWrite({ route: "reapply", body: { revision }, title: `Put ${by}'s edit back?`, verb: "Reapply", done: "Reapplied" });
  const dismiss = () => act(() => post("dismiss", { revision }).then(() => "Dismissed. The edit stays in history."));
  return item(problem, fileHref(path, { line }), link(href("call", String(revision)), "See the edit"),
    canWrite() && [h("button.small", { onclick: dismiss }, "Dismiss"), h("button.small.primary", { onclick: reapply }, "Reapply")]);
}

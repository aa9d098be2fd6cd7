// What waits for the owner. Most of it comes and goes without a change to any file,
// so it is counted at every look at the status.
import { get } from "./api.js";

/** `waiting` is how many things need a decision. `stamp` changes whenever any of this does. */
export const attention = { waiting: 0, leases: 0, stamp: "" };

export const decisions = ["overwritten_edit", "sync_conflict", "late_save"];

export async function loadAttention() {
  try {
    const [{ file_reservations: leases }, proposals, ...problems] = await Promise.all([
      get("reservations"),
      get("proposals", { status: "pending", limit: 1 }),
      ...["reserved_edit", ...decisions].map((kind) => get("problems", { kind, limit: 1 })),
    ]);
    const totals = problems.map((list) => list.total);
    attention.waiting = totals.slice(1).reduce((sum, total) => sum + total, proposals.total);
    attention.leases = leases.length;
    attention.stamp = JSON.stringify([leases, totals, proposals.total, proposals.proposals.map(({ id, time }) => [id, time])]);
  } catch {
    // The status and the view report a failure. These are only counts.
  }
}

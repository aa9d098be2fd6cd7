// The two kinds of undo. The server says what each covers; no loaded row does.
import { get } from "../api.js";
import { confirmWrite } from "../confirm.js";
import { count } from "../format.js";

const undo = (request) => confirmWrite({ route: "undo", verb: "Undo", done: "Undone", ...request });

export const undoCall = (revision, path, changes) =>
  undo({ body: { revision }, title: changes > 1 ? `Undo this call's ${count(changes, "change")}?` : `Undo this change to ${path}?` });

/** Takes back a run of a writer's, and all that it has done since. */
export function undoFrom(by, { since, earlier }) {
  const whose = by === "disk" ? "made outside syncd" : `by ${by}`;
  async function title() {
    const { total } = await get("changes", { by, since: since || null, limit: 1 });
    return `Undo the last ${total === 1 ? "change" : count(total, "change")} ${whose}?`;
  }
  const note = earlier > 0 && `The ${count(earlier, "earlier change")} ${whose} will stay.`;
  undo({ body: { by, since }, title, note });
}

// The paths that agents hold.
import { get } from "../api.js";
import { h } from "../dom.js";
import { count } from "../format.js";
import { leaseRow } from "../leases.js";
import { avatar, empty, heading } from "../parts.js";
import { href } from "../route.js";

export default async function reservations(_, signal) {
  const { file_reservations: held } = await get("reservations", {}, signal);
  const node = h("div.page",
    heading("Reservations", "Paths that agents hold while they work"),
    held.length === 0 && empty("reservations", "Nothing is reserved", "An agent reserves paths with the MCP tool ", h("code", "file_reservation_paths"),
      ". Other agents cannot write there until it is done; your editor always can."),
    holders(held));
  return { title: "Reservations", node };
}

export const holders = (held) => [...Map.groupBy(held, (r) => r.agent)].map(([agent, ofAgent]) => h("section.run", { "data-key": agent },
  h("header", avatar(agent), h("strong", agent), h("span.quiet", count(ofAgent.length, "reservation")),
    h("a.button", { href: href("activity", "", { by: agent }), "data-row": true }, "Activity")),
  h("ol", ofAgent.map((r) => leaseRow(r)))));

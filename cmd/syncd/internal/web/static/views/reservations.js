// The paths that agents hold.
import { get } from "../api.js";
import { h } from "../dom.js";
import { count } from "../format.js";
import { avatar, empty, heading, when } from "../parts.js";
import { href } from "../route.js";

export default async function reservations(_, signal) {
  const { file_reservations: held } = await get("reservations", {}, signal);
  const node = h("div.page",
    heading("Reservations", "Paths that agents hold while they work"),
    held.length === 0 && empty("reservations", "Nothing is reserved", "An agent reserves paths with the MCP tool ", h("code", "file_reservation_paths"),
      ". Other agents cannot write there until it is done; your editor always can."),
    [...Map.groupBy(held, (r) => r.agent)].map(([agent, ofAgent]) => h("section.run",
      h("header", avatar(agent), h("strong", agent), h("span.quiet", count(ofAgent.length, "reservation")),
        h("a.button", { href: href("activity", "", { by: agent }), "data-row": true }, "Activity")),
      h("ol", ofAgent.map((r) => h("li",
        h("span.badge", { "data-kind": r.exclusive ? "exclusive" : null }, r.exclusive ? "exclusive" : "shared"),
        h("div", h("code", r.path_pattern), " ", h("span.quiet", r.reason)),
        h("small.quiet", "ends ", when(r.expires_ts))))))));
  return { title: "Reservations", node };
}

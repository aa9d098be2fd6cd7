// Reservations, and their release.
import { post } from "./api.js";
import { h } from "./dom.js";
import { canWrite, me } from "./identity.js";
import { when } from "./parts.js";
import { act } from "./toast.js";

/** One lease as a list's item. `released` is called after a try at releasing it. */
export function leaseRow(lease, released = () => {}) {
  const kind = lease.exclusive ? "exclusive" : "shared";
  const release = async () => {
    const reply = me.owner
      ? await post("reservations/force-release", { file_reservation_id: lease.id, as_owner: true })
      : await post("reservations/release", { file_reservation_ids: [lease.id] });
    return reply.released ? `Released ${lease.path_pattern}, which ${lease.agent} held.` : "That reservation had already ended.";
  };
  return h("li", { "data-key": lease.id },
    h("span.badge", { "data-kind": kind }, kind),
    h("div", h("code", lease.path_pattern), " ", h("span.quiet", lease.reason)),
    h("small.quiet", "ends ", when(lease.expires_ts)),
    canWrite() && (me.owner || me.name === lease.agent) && h("button.small", { onclick: () => act(release).then(released) }, "Release"));
}

// Who is signed in. When that changes the page loads afresh, so that nothing of one
// person's stays on the screen, or in memory, for the next.
import { h } from "./dom.js";

const lastSeen = "identity"; // in localStorage, whose changes the other tabs hear of

/** The reply of /v1/whoami; empty until there is one. */
export const me = {};

export const canWrite = () => Boolean(me.name) && !me.read_only && !me.propose;

/** Takes the latest word on who is signed in: an identity, or null for nobody. Returns false if the page is reloading. */
export function identify(identity) {
  if (identity) localStorage.setItem(lastSeen, JSON.stringify(identity));
  if (me.name && JSON.stringify(identity) !== JSON.stringify(me)) {
    document.body.replaceChildren();
    location.reload();
    return false;
  }
  Object.assign(me, identity);
  return true;
}

export const noteSignOut = () => localStorage.setItem(lastSeen, JSON.stringify({ signedOut: true }));

/** Why nobody is signed in, as [title, detail]. */
export function whySignedOut(linkExpired) {
  const last = JSON.parse(localStorage.getItem(lastSeen));
  if (linkExpired) return ["That link no longer works", "It has been used, or is more than 5 minutes old."];
  if (last?.signedOut) return ["You have signed out", ""];
  if (last) return ["Your sign-in has ended", `You were signed in as ${last.name}. That token was revoked, or the sign-in ran out.`];
  return ["Sign in from a terminal", ""];
}

export function whoAndLimits() {
  const limits = [
    me.read_only && "read-only",
    me.propose && "may only propose",
    me.allow.length > 0 && "only " + me.allow.join(", "),
    me.deny.length > 0 && "not " + me.deny.join(", "),
  ].filter(Boolean);
  return ["Signed in as ", h("strong", me.name), limits.length > 0 && ` (${limits.join("; ")})`];
}

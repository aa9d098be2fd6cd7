// Keeps the vault's status fresh. The change feed says when to look; a slow poll
// covers what is no change to a file, such as a reservation or a daemon that stopped.
import { get, url } from "./api.js";
import { identify } from "./identity.js";

const pace = { change: 150, scanning: 700, idle: 5000, patience: 6000 };

/** The last status: {status} or {status?, error}. */
export const live = {};

/** After each look at the status calls `report`, and then `update`, which is never run twice at once. */
export function follow(report, update) {
  let feed, timer, looking, again, updating, behind;

  // Looks do not wait for this, or a daemon that hangs would hang them too.
  async function catchUp() {
    behind = true;
    if (updating) return;
    for (updating = true; behind; ) {
      behind = false;
      await update().catch(reportError);
    }
    updating = false;
  }

  function closeFeed() {
    feed?.close();
    feed = null;
  }

  async function look() {
    clearTimeout(timer);
    looking = true;
    again = false;
    const [status, who] = await Promise.allSettled(["status", "whoami"].map((route) => get(route, {}, AbortSignal.timeout(pace.patience))));
    if ((who.value || who.reason.code === "unauthorized") && !identify(who.value ?? null)) return;
    live.status = status.value ?? live.status;
    live.error = status.reason ?? who.reason;
    // A browser has six connections for a host, so a hidden tab gives up its own.
    // The first scan would send an event for every file.
    if (live.error || live.status.state === "scanning" || document.hidden) {
      closeFeed();
    } else if (!feed) {
      feed = new EventSource(url("changes", { since: live.status.revision || null }));
      feed.onmessage = soon;
      feed.onerror = closeFeed;
      feed.onopen = () => (feed.onerror = () => (closeFeed(), soon()));
    }
    try {
      report();
      catchUp();
    } finally {
      looking = again;
      if (again) timer = setTimeout(look, pace.change);
      else if (!document.hidden) timer = setTimeout(look, !live.error && live.status.state === "scanning" ? pace.scanning : pace.idle);
    }
  }

  function soon() {
    if (looking) again = true;
    else look();
  }

  document.addEventListener("visibilitychange", soon);
  addEventListener("written", soon);
  addEventListener("storage", soon);
  look();
}

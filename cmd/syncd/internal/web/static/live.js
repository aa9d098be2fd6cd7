// Keeps the vault's status fresh. The change feed says when to look; a slow poll
// covers what is no change to a file, such as a reservation or a daemon that stopped.
import { get, url } from "./api.js";

const pace = { change: 150, scanning: 700, idle: 5000 };

/** The last status: {status} or {status?, error}. */
export const live = {};

/** Calls `update` after each look at the status, never twice at once. */
export function follow(update) {
  let feed, timer, looking, again;

  function closeFeed() {
    feed?.close();
    feed = null;
  }

  async function look() {
    clearTimeout(timer);
    looking = true;
    again = false;
    try {
      live.status = await get("status");
      live.error = null;
    } catch (error) {
      live.error = error;
    }
    // A browser has six connections for a host, so a hidden tab gives up its own.
    // The first scan would send an event for every file.
    if (live.error || live.status.state === "scanning" || document.hidden) {
      closeFeed();
    } else if (!feed) {
      feed = new EventSource(url("changes", { since: live.status.revision || null }));
      feed.onmessage = soon;
      feed.onerror = closeFeed;
    }
    try {
      await update();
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
  look();
}

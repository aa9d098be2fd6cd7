// Numbers, times and names as people read them.

export const count = (n, noun, plural = noun + "s") => `${n.toLocaleString()} ${n === 1 ? noun : plural}`;

export function size(bytes) {
  if (bytes < 1000) return `${bytes} B`;
  return bytes < 1e6 ? `${(bytes / 1e3).toFixed(1)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

export const date = (time) => new Date(time).toLocaleDateString(undefined, { dateStyle: "medium" });

export const clock = (time) => new Date(time).toLocaleTimeString(undefined, { timeStyle: "short" });

export const moment = (time) => `${date(time)}, ${clock(time)}`;

const relative = new Intl.RelativeTimeFormat("en");

export function fromNow(time) {
  const minutes = (new Date(time) - Date.now()) / 60000;
  const distance = Math.abs(minutes);
  if (distance < 1) return minutes > 0.1 ? "in under a minute" : "just now";
  if (distance < 60) return relative.format(Math.round(minutes), "minute");
  if (distance < 1440) return relative.format(Math.round(minutes / 60), "hour");
  return distance < 14 * 1440 ? relative.format(Math.round(minutes / 1440), "day") : date(time);
}

export const baseName = (path) => path.slice(path.lastIndexOf("/") + 1);

export const noteName = (path) => baseName(path).replace(/\.(md|markdown)$/i, "");

export const folderOf = (path) => path.slice(0, Math.max(0, path.lastIndexOf("/")));

export const writer = (by) => (by === "disk" ? "Outside syncd" : by || "Unknown");

/** Drops the marks of Markdown that only get in the way in a one-line excerpt. */
export const withoutMarks = (text) =>
  text.slice(0, 2000) // these patterns are quadratic
    .replace(/"(\[\[[^\]]*\]\])"/g, "$1") // a link in a property
    .replace(/(!\[\[[^\]|]*)\|\d+(?:x\d+)?\]\]/g, "$1]]") // an image's size
    .replace(/!?\[\[(?:[^\]|]*\|)?([^\]]*)\]\]/g, (_, shown) => shown.replaceAll("#", " › "))
    .replace(/!?\[([^\]]*)\]\([^)]*\)/g, "$1")
    .replace(/(\*\*?|==|~~|`)(\S(?:.*?\S)?)\1/g, "$2")
    .replace(/^\s*(?:(?:[-*+>]|#{1,6}|\[.\])\s+)+/, "");

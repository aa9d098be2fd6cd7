// Lists that grow by "Show more". Rows that are held are not fetched again until the vault changes.
import { get, post } from "./api.js";
import { h } from "./dom.js";
import { drawAgain, visit } from "./visit.js";

const maxLimit = 1000;
const held = new Map();

export const forgetLists = () => held.clear();

/**
 * Gets as much of a list as the reader has asked for. Its items are under `key`, and are all of one revision.
 * `body` makes it a POST. `needs` is a test of an item that the list must reach.
 * The reply gains `more`, a button or false.
 */
export async function paged(route, key, params, signal, { size = 50, body, needs } = {}) {
  const id = JSON.stringify([route, params, body]);
  const wanted = visit.shown[id] ?? size;
  const fetchPage = (place, have) => {
    const query = { ...params, ...place, limit: Math.min(maxLimit, Math.max(size, wanted - have)) };
    return body ? post(route, body, query, signal) : get(route, query, signal);
  };
  const joined = (list, page) => ({ ...list, next_cursor: page.next_cursor, [key]: [...list[key], ...page[key]] });
  const isShort = (list) => list.next_cursor && (list[key].length < wanted || (needs && !list[key].some(needs)));

  let list = held.get(id);
  if (list && isShort(list)) {
    // Its cursor may have expired by now. An offset does as well while the revision is the same.
    const page = await fetchPage({ offset: list[key].length }, list[key].length);
    list = page.revision === list.revision && !list.stale ? joined(list, page) : null;
  }
  list ??= await fetchPage({}, 0);
  while (isShort(list)) list = joined(list, await fetchPage({ cursor: list.next_cursor }, list[key].length));
  held.set(id, list);
  return { ...list, more: moreButton(id, list[key].length, list.total, size) };
}

/** The same for items that are all here. Returns {items, more}. */
export function inPart(id, all, size) {
  const items = all.slice(0, visit.shown[id] ?? size);
  return { items, more: moreButton(id, items.length, all.length, size) };
}

function moreButton(id, shown, total, size) {
  const onclick = () => {
    visit.shown[id] = shown + Math.max(shown, 4 * size);
    drawAgain();
  };
  return shown < total && h("button.more", { onclick, "data-key": "more" }, `Show more (${(total - shown).toLocaleString()} left)`);
}

// Makes what is on the screen look like a newly built tree, by changing only what differs.
// A node that stays keeps its focus, its selection, its open menu and its playing sound.

const handlers = ["onclick", "onchange"];
const readersOwn = new Set(["open", "tabindex"]); // attributes that reading sets

/** Gives `shown` the children `next`, which it takes out of their own tree as needed. */
export function morphChildren(shown, next) {
  const before = [...shown.childNodes];
  const partners = pair(before, next);
  const staying = new Set(partners);
  for (const node of before) if (!staying.has(node)) node.remove();
  let place = shown.firstChild;
  next.forEach((node, i) => {
    if (partners[i]) {
      place = partners[i].nextSibling;
      morph(partners[i], node);
    } else {
      shown.insertBefore(node, place);
    }
  });
}

function morph(shown, next) {
  if (shown.nodeType !== Node.ELEMENT_NODE) return retype(shown, next.data);
  for (const { name } of [...shown.attributes]) {
    if (!next.hasAttribute(name) && !readersOwn.has(name)) shown.removeAttribute(name);
  }
  for (const { name, value } of next.attributes) {
    if (shown.getAttribute(name) !== value && !readersOwn.has(name)) shown.setAttribute(name, value);
  }
  for (const handler of handlers) shown[handler] = next[handler];
  const chosen = next.localName === "select" ? next.value : null;
  morphChildren(shown, [...next.childNodes]);
  if (chosen !== null && shown.value !== chosen) shown.value = chosen;
}

/** Replaces only the middle of a text, so that a selection at either end of it survives. */
function retype(node, text) {
  const old = node.data;
  if (old === text) return;
  const most = Math.min(old.length, text.length);
  let start = 0, end = 0;
  while (start < most && old[start] === text[start]) start++;
  while (start + end < most && old.at(-1 - end) === text.at(-1 - end)) end++;
  node.replaceData(start, old.length - start - end, text.slice(start, text.length - end));
}

/** Nodes of one kind may stand for each other. data-key gives a node a kind of its own. */
const kind = (node) => node.nodeName + (node.dataset?.key ?? "");

const likeness = (node) =>
  node.dataset?.key ? kind(node) : [node.nodeName, node.textContent, node.getAttribute?.("src"), node.querySelector?.("[src]")?.src].join("\n");

/** For each of `next`, the node of `before` that is to stand for it, if any. They keep their order. */
function pair(before, next) {
  if (before.length === 1 && next.length === 1) return kind(before[0]) === kind(next[0]) ? before : [];
  const alike = Map.groupBy(before.keys(), (i) => likeness(before[i]));
  // White space recurs everywhere, so it would tie a node to the wrong place.
  const same = longestRise(next.map((node) => (node.data?.trim() === "" ? undefined : alike.get(likeness(node))?.shift())));
  const partners = [];
  let free = 0, waiting = [];
  // What has changed is paired by kind, between its unchanged neighbours.
  const pairWaiting = (end) => {
    const candidates = Map.groupBy(before.slice(free, end).keys(), (i) => kind(before[free + i]));
    let reached = -1;
    for (const i of waiting) {
      const queue = candidates.get(kind(next[i])) ?? [];
      while (queue[0] <= reached) queue.shift();
      if (queue.length === 0) continue;
      reached = queue.shift();
      partners[i] = before[free + reached];
    }
    [free, waiting] = [end + 1, []];
  };
  next.forEach((_, i) => {
    if (!same.has(i)) return waiting.push(i);
    pairWaiting(same.get(i));
    partners[i] = before[same.get(i)];
  });
  pairWaiting(before.length);
  return partners;
}

/** The longest rising subsequence of `values`, as a map from position to value. It passes over undefined. */
function longestRise(values) {
  const ends = [], previous = [];
  values.forEach((value, i) => {
    if (value === undefined) return;
    let low = 0, high = ends.length;
    while (low < high) {
      const middle = (low + high) >> 1;
      if (values[ends[middle]] < value) low = middle + 1;
      else high = middle;
    }
    previous[i] = ends[low - 1];
    ends[low] = i;
  });
  const rise = new Map();
  for (let i = ends.at(-1); i !== undefined; i = previous[i]) rise.set(i, values[i]);
  return rise;
}

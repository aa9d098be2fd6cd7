// Finds the words that differ within changed lines. A paragraph is one line, and is hard to compare by eye.
import { h } from "./dom.js";

const mostCompared = 250000; // pairs of words, for one pair of lines
const leastShared = 0.4; // of the longer line; below that, marks would only be noise

/** Takes a unified diff's lines. Returns, by index, the content of each line that was reworded. */
export function rewordings(lines) {
  const found = new Map();
  let removed = [], added = [];
  [...lines, " "].forEach((line, i) => {
    if (line[0] === "-" && added.length === 0) return removed.push(i);
    if (line[0] === "+") return added.push(i);
    if (line[0] === "\\") return;
    removed.slice(0, added.length).forEach((from, n) => {
      const marked = compare(lines[from].slice(1), lines[added[n]].slice(1));
      if (marked) found.set(from, marked[0]).set(added[n], marked[1]);
    });
    [removed, added] = [line[0] === "-" ? [i] : [], []];
  });
  return found;
}

function compare(before, after) {
  const [a, b] = [before, after].map((text) => text.match(/[\p{L}\p{M}\p{N}]{1,40} ?|./gsu) ?? []);
  if (a.length * b.length > mostCompared) return null;
  // common[i][j] is how many characters a from i on and b from j on can share.
  const common = Array.from({ length: a.length + 1 }, () => new Uint32Array(b.length + 1));
  for (let i = a.length - 1; i >= 0; i--) {
    for (let j = b.length - 1; j >= 0; j--) {
      common[i][j] = a[i] === b[j] ? common[i + 1][j + 1] + a[i].length : Math.max(common[i + 1][j], common[i][j + 1]);
    }
  }
  if (common[0][0] < leastShared * Math.max(before.length, after.length)) return null;
  const sides = [[], []];
  for (let i = 0, j = 0; i < a.length || j < b.length; ) {
    if (a[i] === b[j]) {
      sides[0].push(a[i++]);
      sides[1].push(b[j++]);
    } else if (j === b.length || (i < a.length && common[i + 1][j] >= common[i][j + 1])) {
      sides[0].push(h("del", a[i++]));
    } else {
      sides[1].push(h("ins", b[j++]));
    }
  }
  return sides.map((words) => {
    const line = h("span", words);
    line.normalize();
    return line;
  });
}

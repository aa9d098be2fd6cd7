// Many notes end without a line end. Text that is added to one gives its last line an end, so a
// diff shows that line as removed and added again, although no word of it changed. Taking the
// text away again does the same.

const isMark = (line) => line[0] === "\\";
const words = (line) => line?.slice(1).replace(/\r$/, "");

/** Takes a unified diff's lines, and returns them with such a line shown as kept. */
export function withLastLineKept(lines) {
  const start = lines.findLastIndex((line) => !/^[-+\\]/.test(line)) + 1;
  const ending = lines.slice(start);
  const [removed, added] = ["-", "+"].map((sign) => ending.filter((line) => line[0] === sign));
  const same = removed.length > 0 && words(removed[0]) === words(added[0]);
  // If the line end is all that changed, it has to show.
  if (!ending.some(isMark) || !same || removed.length + added.length === 2) return lines;
  return [...lines.slice(0, start), " " + words(removed[0]), ...removed.slice(1), ...added.slice(1)];
}

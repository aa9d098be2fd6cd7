// What a file is linked with: a picture of its neighbours, and its backlinks.
import { get } from "../api.js";
import { h, svg } from "../dom.js";
import { baseName, withoutMarks } from "../format.js";
import { inPart } from "../paging.js";
import { fileHref } from "../route.js";

const maxNeighbours = 14;

/** A file that is not indexed yet has none, which must not keep it from being shown. */
export async function connections(path, signal) {
  const [graph, links] = await Promise.allSettled([get("graph/" + path, { limit: maxNeighbours + 1 }, signal), get("links/" + path, {}, signal)]);
  return { picture: graph.value && picture(graph.value), backlinks: links.value && backlinks(links.value.incoming) };
}

// The neighbours stand on two arcs, a row each, so that no labels collide.
function picture({ nodes, edges, truncated }) {
  const [centre, ...neighbours] = nodes;
  if (!neighbours.length) return null;
  const rows = Math.ceil(neighbours.length / 2), rowHeight = 25, height = Math.max(90, rows * rowHeight + 16);
  const at = new Map([[centre.path, { x: 0, y: 0 }]]);
  neighbours.forEach((node, i) => {
    const side = i < rows ? -1 : 1, inColumn = side < 0 ? rows : neighbours.length - rows;
    const y = ((i % rows) - (inColumn - 1) / 2) * rowHeight;
    at.set(node.path, { x: side * 44 * Math.sqrt(1 - (y / (height / 2)) ** 2), y, side });
  });
  const line = ({ from, to }) => at.has(from) && at.has(to) &&
    svg(from === centre.path || to === centre.path ? "line.near" : "line", { x1: at.get(from).x, y1: at.get(from).y, x2: at.get(to).x, y2: at.get(to).y });
  const dot = (node) => {
    const { x, y, side } = at.get(node.path);
    const title = node.title || baseName(node.path);
    return svg("a", { href: fileHref(node.path), "aria-label": title }, svg("title", title), svg("circle", { cx: x, cy: y, r: 4 }),
      svg("text", { x: x + side * 9, y: y + 4, "text-anchor": side < 0 ? "end" : "start" }, shortened(title, (132 - Math.abs(x)) / 6.5)));
  };
  return h("section", h("h2", "Neighbours", truncated && h("small", `first ${neighbours.length}`)),
    svg("svg.graph", { viewBox: `-146 ${-height / 2} 292 ${height}`, role: "group", "aria-label": "Linked files" },
      edges.map(line), neighbours.map(dot), svg("circle.centre", { r: 7 })));
}

function shortened(text, room) {
  let kept = "";
  for (const c of text) {
    if ((room -= c.codePointAt(0) > 0x2e7f ? 2 : 1) < 0) return kept.trimEnd() + "…";
    kept += c;
  }
  return kept;
}

function backlinks(incoming) {
  const sources = [...Map.groupBy(incoming, (link) => link.path).values()];
  const { items, more } = inPart("backlinks", sources, 50);
  return h("section.backlinks", h("h2", "Backlinks", sources.length > 0 && h("small", sources.length.toLocaleString())),
    sources.length === 0 && h("p.quiet", "No note links here."),
    items.map(([link]) =>
      h("a", { href: fileHref(link.path, { line: link.line }) }, h("strong", link.title), h("span", withoutMarks(link.context)))),
    more);
}

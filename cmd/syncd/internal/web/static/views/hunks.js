// A file of a proposal or a review, hunk by hunk.
import { badge, pathsOf } from "../changes.js";
import { h } from "../dom.js";
import { count } from "../format.js";
import { diff, sentence } from "../parts.js";
import { fileHref } from "../route.js";

export const hunkIDs = (files) => files.flatMap((file) => file.hunks.map((hunk) => hunk.id));

/** `judge` gives each hunk its {controls, settled}. A settled hunk is folded away under that word. */
export function fileOfHunks(file, judge, exists) {
  return h("section.file", { "data-key": file.kind + file.path },
    h("header", badge(file), h("span.path", pathsOf(file)), exists && h("a", { href: fileHref(file.path) }, "Open")),
    file.hunks.map((hunk) => {
      const { controls, settled } = judge(hunk);
      return h("div.hunk", { "data-key": hunk.id, "data-settled": Boolean(settled) },
        h("div.hunk-bar", h("span.quiet", place(file, hunk), settled && ` · ${settled}`), controls),
        !settled && body(file, hunk));
    }));
}

function place(file, { kind, line }) {
  if (kind === "move") return file.folder ? "The folder's move" : "The move";
  return kind === "file" ? "The whole file" : `Line ${line}`;
}

function body({ binary, repairs = [] }, hunk) {
  if (hunk.kind !== "move") return binary || !hunk.diff.includes("@@") ? h("p.same", sentence(hunk.diff || "It is empty.")) : diff(hunk.diff);
  return repairs.length > 0 && h("details.repairs", h("summary", `With it go the links in ${count(repairs.length, "file")}`),
    repairs.map((repair) => [h("p", repair.path), diff(repair.diff)]));
}

// A note's headings: beside it on a wide screen, and behind a floating button on a narrow one.
import { h } from "../dom.js";
import { withoutMarks } from "../format.js";
import { href } from "../route.js";

export function outline(path, headings) {
  if (headings.length < 2) return {};
  const top = headings.reduce((level, heading) => Math.min(level, heading.level), 6);
  const links = () => headings.map(({ line, level, text }) =>
    h("a", { href: href("note", path, { line }), "data-depth": Math.min(level - top, 2) }, withoutMarks(text)));
  return {
    beside: h("section.outline", h("h2", "On this page"), h("div", links())),
    floating: h("div.contents",
      h("button", { popovertarget: "contents" }, "On this page"),
      h("nav.outline", { id: "contents", popover: true, "aria-label": "On this page", onclick: (event) => event.currentTarget.hidePopover() }, links())),
  };
}

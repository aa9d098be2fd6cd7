// One value of a base. Whatever it holds stays text, but for its links.
import { h } from "../dom.js";
import { moment } from "../format.js";
import { fileHref } from "../route.js";

const link = /(!?\[\[[^\]]+\]\]|!?\[[^\]]*\]\(https?:\/\/[^\s)]+\)|https?:\/\/[^\s<>]*[^\s<>.,;])/;

/** `links` gives the path that each of the row's wikilinks leads to. */
export function cell(value, links = {}) {
  if (value === null || value === undefined) return null;
  if (Array.isArray(value)) return h("div.md-chips", value.map((item) => h("span.md-chip", cell(item, links))));
  switch (typeof value) {
    case "boolean":
      return h("span.md-box", { class: value ? "md-box md-checked" : null, role: "img", "aria-label": value ? "yes" : "no" }, value && "✓");
    case "number":
      return Number.isInteger(value) ? String(value) : String(Number(value.toPrecision(10)));
    case "object":
      if (Object.keys(value).join() === "error") return h("span.failed", value.error);
      return h("div.md-chips", Object.entries(value).map(([key, item]) => h("span.md-chip", h("span.quiet", key + " "), cell(item, links))));
  }
  if (/^\d{4}-\d\d-\d\d$/.test(value)) return h("time", value);
  if (/^\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-][\d:]+)?$/.test(value) && !Number.isNaN(Date.parse(value))) return h("time", { datetime: value }, moment(value));
  return value.split(link).map((part, i) => (i % 2 === 0 ? part : /^!?\[\[/.test(part) ? wikilink(part, links) : outsideLink(part)));
}

function wikilink(text, links) {
  const [address, label = address] = text.replace(/^!?\[\[|\]\]$/g, "").split("|");
  const [target, ...anchor] = address.split("#");
  if (!Object.hasOwn(links, target)) return h("span.md-missing", { title: "This link leads nowhere" }, label);
  return h("a", { href: fileHref(links[target], { at: anchor.join("#") }) }, label);
}

function outsideLink(text) {
  const [, label, address = text] = text.match(/^!?\[(.*)\]\((https?:.*)\)$/) ?? [];
  return h("a", { href: address, target: "_blank", rel: "noreferrer" }, label || address);
}

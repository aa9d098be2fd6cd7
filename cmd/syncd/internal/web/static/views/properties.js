// A note's frontmatter, with its tags and links live.
import { h } from "../dom.js";
import { tag } from "../parts.js";
import { fileHref } from "../route.js";

const foldedFrom = 9;

export function properties(note) {
  const entries = Object.entries(note.properties);
  const paths = new Map(note.links.map((link) => [link.target, link.resolved]));
  return entries.length > 0 && h("details.properties", { open: entries.length < foldedFrom || !note.html.trim() }, h("summary", "Properties"),
    h("dl", entries.map(([name, content]) => [h("dt", name), h("dd", /^tags?$/i.test(name) ? tags(content) : value(content, paths))])));
}

function tags(content) {
  const names = [content ?? []].flat().filter((item) => typeof item !== "object").flatMap((item) => String(item).split(/[\s,]+/));
  return h("div.chips", names.map((name) => name.replace(/^#/, "")).filter(Boolean).map(tag));
}

function value(content, paths) {
  if (content === null || content === "" || content.length === 0) return h("span.quiet", "—");
  if (Array.isArray(content)) return h("div.chips", content.map((item) => h("span.chip", value(item, paths))));
  if (typeof content === "object") {
    return h("div.chips", Object.entries(content).map(([key, item]) => h("span.chip", h("span.quiet", key + " "), value(item, paths))));
  }
  const text = String(content);
  if (/^https?:\/\/\S+$/.test(text)) return h("a", { href: text, target: "_blank", rel: "noreferrer" }, text);
  return text.split(/\[\[([^\]]+)\]\]/).map((part, i) => (i % 2 ? wikilink(part, paths) : part));
}

function wikilink(inner, paths) {
  const [address, label = address] = inner.split("|");
  const [target, ...anchor] = address.split("#");
  const path = paths.get(target.trim());
  return path ? h("a", { href: fileHref(path, { at: anchor.join("#") }) }, label) : h("span.md-missing", { title: "This link leads nowhere" }, label);
}

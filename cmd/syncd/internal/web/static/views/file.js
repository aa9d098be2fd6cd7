// An attachment or a canvas. An SVG is shown as an image, in which no script runs.
import { get, getText, url } from "../api.js";
import { h } from "../dom.js";
import { baseName, noteName, withoutMarks } from "../format.js";
import { breadcrumbs, empty, sentence } from "../parts.js";
import { fileHref, href } from "../route.js";
import { base } from "./base.js";
import { connections } from "./connections.js";

export default async function file(route, { path, hash }, signal) {
  const src = url("files/" + path, { v: hash.slice(0, 12) }); // a new version is a new address
  const table = () => base({ path, view: route.params.view }, (view) => (location.hash = route.with({ view })), signal).catch(async (error) =>
    [h("p.banner.bad", sentence(error.message)), h("pre", await getText("files/" + path, {}, signal))]);
  const [shown, related] = await Promise.all([/\.base$/i.test(path) ? table() : preview(path, src, signal), connections(path, signal)]);
  const node = h("div.with-rail",
    h("article",
      h("div.note-bar", breadcrumbs(path, baseName(path)), h("a.button", { href: href("history", path) }, "History"), h("a.button", { href: src, download: baseName(path) }, "Download")),
      h("h1.note-title", baseName(path)),
      h("div.preview", shown)),
    h("aside.rail", related.picture, related.backlinks));
  return { title: baseName(path), node };
}

export async function preview(path, src, signal) {
  if (/\.(png|jpe?g|gif|webp|avif|bmp|svg)$/i.test(path)) return h("img", { src, alt: baseName(path) });
  if (/\.(mp3|wav|m4a|ogg|flac|opus)$/i.test(path)) return h("audio", { src, controls: true });
  if (/\.(mp4|webm|mov|ogv)$/i.test(path)) return h("video", { src, controls: true });
  const canvas = /\.canvas$/i.test(path) && (await get("files/" + path, {}, signal).catch(() => null));
  if (Array.isArray(canvas?.nodes)) return h("div.cards", canvas.nodes.map(card));
  return empty("notes", "No preview", "Download the file to open it in another program.");
}

function card(node) {
  if (typeof node?.file === "string") return h("a.card", { href: fileHref(node.file) }, noteName(node.file));
  const text = node?.text ?? node?.url;
  return typeof text === "string" && h("div.card", text.split("\n").map(withoutMarks).join("\n"));
}

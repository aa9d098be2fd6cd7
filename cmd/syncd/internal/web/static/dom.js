// Builds elements. Strings only ever become text nodes or attribute values.
import { morphChildren } from "./morph.js";

/** h("a.row.wide", {href, onclick}, "text", [more]); null and false are left out. */
export function h(name, ...content) {
  const [tag, ...classes] = name.split(".");
  return fill(document.createElement(tag), classes, content);
}

export function svg(name, ...content) {
  const [tag, ...classes] = name.split(".");
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), classes, content);
}

const absent = (value) => value == null || value === false;

function fill(element, classes, content) {
  if (classes.length) element.classList.add(...classes);
  const attributes = content[0]?.constructor === Object ? content.shift() : {};
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) element[key] = value;
    else if (!absent(value)) element.setAttribute(key, value === true ? "" : value);
  }
  for (const child of content.flat(Infinity)) if (!absent(child)) element.append(child);
  return element;
}

const notePolicy = globalThis.trustedTypes?.createPolicy("note", { createHTML: (html) => html });

/** The one place where text becomes markup: a note, which the server has sanitised. */
export function renderedNote(html) {
  const body = h("div.markdown");
  body.innerHTML = notePolicy?.createHTML(html) ?? html;
  return body;
}

export const byId = (id) => document.getElementById(id);

/** Makes an element's child look like `next`, and leaves alone what is the same. */
export const show = (parent, next) => morphChildren(parent, [next]);

/** Makes "/" go to the search box from anywhere but a field. */
export function searchOnSlash(input) {
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.closest("input, dialog")) return;
    event.preventDefault();
    input.focus();
    input.select();
  });
}

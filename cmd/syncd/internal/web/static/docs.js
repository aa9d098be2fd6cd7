// The API reference, drawn from the daemon's own OpenAPI document.
import { byId, h, searchOnSlash } from "./dom.js";

const spec = await (await fetch("/openapi.json")).json();
const resolve = (schema) => (schema?.$ref ? spec.components.schemas[schema.$ref.split("/").pop()] : schema) ?? {};
const typesOf = (schema) => [schema.type ?? []].flat().filter((type) => type !== "null");

function typeName(reference) {
  const schema = resolve(reference);
  const choices = schema.oneOf ?? schema.anyOf;
  if (choices) return choices.map(typeName).join(" or ");
  if (schema.enum) return schema.enum.join(" | ");
  if (typesOf(schema).includes("array")) return "list of " + typeName(schema.items);
  return { "date-time": "time", binary: "bytes" }[schema.format] ?? (typesOf(schema).join(" or ") || "any");
}

const field = (name, type, required, description, inner) =>
  h("li", h("div.field", h("code", name), h("span.type", type), required && h("span.required", "required"), description && h("span.about", description) || null), inner);

/** `within` holds the schemas that are being listed, so that one that refers to itself ends. */
function fields(reference, markRequired, within = []) {
  const schema = resolve(reference);
  if (schema.items) return fields(schema.items, markRequired, within);
  if (!schema.properties || within.includes(schema)) return null;
  return h("ul.fields", Object.entries(schema.properties).map(([name, property]) =>
    field(name, typeName(property), markRequired && schema.required?.includes(name), property.description, fields(property, markRequired, [...within, schema]))));
}

const bodies = (content, markRequired) => Object.entries(content ?? {}).map(([mediaType, { schema }]) =>
  [h("p.media", mediaType, schema?.description && ` · ${schema.description}`), fields(schema, markRequired)]);

function example({ method, path, security, requestBody, parameters = [] }) {
  const needed = parameters.filter((p) => p.in === "query" && p.required).map((p) => `${p.name}=${p.name.toUpperCase()}`).join("&");
  const words = ["curl", method !== "GET" && `-X ${method}`, security?.length !== 0 && '-H "Authorization: Bearer $(syncd token)"'];
  if (requestBody) words.push(requestBody.content["application/json"] ? "--json @body.json" : "--data-binary @FILE");
  words.push(`'${location.origin}${path.replace(/\{(\w+)\}/g, (_, name) => name.toUpperCase())}${needed && "?" + needed}'`);
  return h("pre", words.filter(Boolean).join(" "));
}

function details(operation) {
  const replies = Object.entries(operation.responses ?? {});
  const failures = replies.map(([status]) => status).filter((status) => status >= 400);
  return h("div.operation",
    operation.description && h("p", operation.description),
    example(operation),
    operation.parameters && [h("h3", "Parameters"), h("ul.fields", operation.parameters.map((p) =>
      field(p.name, `${typeName(p.schema)}, in the ${p.in}`, p.required, p.description)))],
    operation.requestBody && [h("h3", "Body"), bodies(operation.requestBody.content, true)],
    replies.filter(([status]) => status < 400).map(([status, reply]) => [h("h3", `${status} ${reply.description}`), bodies(reply.content, false)]),
    failures.length > 0 && [h("h3", "Failures"), h("p", failures.join(", "), ": each a ", h("a", { href: "#errors" }, "problem document"), ".")]);
}

function route(operation) {
  const fold = h("details.route", { id: operation.operationId },
    h("summary", h("span.method", { "data-method": operation.method }, operation.method), h("code", operation.path), h("span.quiet", operation.summary)));
  fold.addEventListener("toggle", () => fold.append(details(operation)), { once: true });
  return fold;
}

// Most tags have a single route, so they are gathered. A tag that is not here is a group of its own.
const chapters = {
  notes: ["notes", "folders", "daily", "templates"],
  search: ["search"],
  bases: ["bases", "query"],
  structure: ["links", "graph", "mentions", "orphans", "tags", "properties", "tasks", "problems"],
  editing: ["move", "edit", "batch", "headings", "merge", "extract"],
  history: ["changes", "history", "restore", "undo"],
  review: ["proposals", "review", "reapply", "dismiss"],
  files: ["files"],
  reservations: ["reservations"],
  vaults: ["vaults", "status", "sync", "verify", "reindex"],
  access: ["tokens", "whoami", "signin-links", "signout"],
};
const groupOf = ({ tags: [tag] = ["other"] }) => Object.keys(chapters).find((name) => chapters[name].includes(tag)) ?? tag;

const operations = Object.entries(spec.paths).flatMap(([path, methods]) =>
  Object.entries(methods).map(([method, operation]) => ({ ...operation, path, method: method.toUpperCase() })));
const groups = [...new Set([...Object.keys(chapters), ...operations.map(groupOf)])].filter((group) => operations.some((o) => groupOf(o) === group));
const problem = operations.map((operation) => operation.responses?.[404]?.content).find(Boolean);
const nothing = h("p.quiet", { hidden: true }, "No route matches.");

byId("groups").append(...[...groups, "errors"].map((group) => h("a", { href: group === "errors" ? "#errors" : "#group-" + group }, h("span", group))));
byId("view").append(h("div.page",
  h("header.heading", h("div", h("h1", "API reference"), h("p.quiet", `${spec.info.title} ${spec.info.version}. ${spec.info.description}`))),
  nothing,
  groups.map((group) => h("section.group", { id: "group-" + group }, h("h2", group), operations.filter((operation) => groupOf(operation) === group).map(route))),
  h("section", { id: "errors" }, h("h2", "errors"), bodies(problem, false))));

byId("query").addEventListener("input", ({ target }) => {
  const words = target.value.toLowerCase().split(/\s+/);
  for (const fold of document.querySelectorAll(".route")) fold.hidden = !words.every((word) => fold.firstChild.textContent.toLowerCase().includes(word));
  for (const group of document.querySelectorAll(".group")) group.hidden = !group.querySelector(".route:not([hidden])");
  nothing.hidden = Boolean(document.querySelector(".group:not([hidden])"));
});
searchOnSlash(byId("query"));

const linked = byId(location.hash.slice(1));
linked?.setAttribute("open", "");
linked?.scrollIntoView();

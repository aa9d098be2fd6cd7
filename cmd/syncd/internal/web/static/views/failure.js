// What is shown in place of a view that could not be made.
import { h } from "../dom.js";
import { empty, sentence } from "../parts.js";
import { fileHref, href } from "../route.js";

const titles = {
  not_found: "Not found",
  ambiguous: "Which one?",
  invalid_query: "That query cannot be read",
  too_large: "Too large to show",
  vault_unavailable: "The vault is unavailable",
  forbidden: "Not allowed",
  offline: "Not connected",
};

export default function failure(route, error) {
  const title = titles[error.code] ?? "Something went wrong";
  const state = empty(error.code === "not_found" ? "search" : "problems", title, sentence(error.message));
  state.append(h("div.chips",
    (error.suggestions ?? error.candidates ?? []).map((path) => h("a.button", { href: fileHref(path), "data-row": true }, path)),
    error.code === "not_found" && route.view === "note" && h("a.button", { href: href("history", route.path) }, "Look in history")));
  return { title, node: h("div.page", state) };
}

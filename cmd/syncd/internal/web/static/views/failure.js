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
  invalid_path: "This file cannot be opened",
  invalid_request: "That cannot be shown",
  forbidden: "Not allowed",
  offline: "Not connected",
};

export default function failure(route, error) {
  const title = titles[error.code] ?? "Something went wrong";
  const state = empty(error.code === "not_found" ? "search" : "problems", title, sentence(error.message));
  state.append(h("div.chips",
    (error.suggestions ?? error.candidates ?? []).map((path) => h("a.button", { href: fileHref(path), "data-row": true }, path)),
    h("a.button", { href: route.view === "conflict" ? href("needs") : "#/" }, route.view === "conflict" ? "Back to what needs you" : "All notes")));
  return { title, node: h("div.page", state) };
}

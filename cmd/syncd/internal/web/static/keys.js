// Arrow keys move between the search box and a view's rows.
import { byId } from "./dom.js";

export function arrowKeys(input) {
  addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step || event.altKey || event.metaKey || event.isComposing) return;
    const rows = [...byId("view").querySelectorAll("[data-row]")];
    const at = rows.indexOf(event.target);
    if (at < 0 && (step < 0 || !rows.length || !event.target.matches("body, #view, #query"))) return;
    event.preventDefault();
    (at + step < 0 ? input : rows[at + step])?.focus();
  });
}

// Arrow keys move between the search box and a view's rows.
import { byId } from "./dom.js";

export function arrowKeys(input) {
  let stepping, chosen; // a menu that arrows are stepping through, and one in which a choice is made
  addEventListener("change", ({ target }) => (chosen = target === stepping ? null : target));
  addEventListener("keyup", () => (stepping = null));
  addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step || event.altKey || event.metaKey || event.isComposing) return;
    const rows = [...byId("view").querySelectorAll("[data-row]")];
    const at = rows.indexOf(event.target);
    if (event.target.matches("select") && (event.target !== chosen || step < 0)) return void (stepping = event.target);
    if (at < 0 && (step < 0 || !rows.length || event.target.closest("dialog, textarea, #vault"))) return;
    chosen = null;
    event.preventDefault();
    (at + step < 0 ? input : rows[at + step])?.focus();
  });
}

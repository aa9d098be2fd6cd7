// The page's writes. Each is tried first, and made only once its effect has been seen.
import { post } from "./api.js";
import { byId, h } from "./dom.js";
import { count } from "./format.js";
import { diff, sentence } from "./parts.js";

const maxListed = 200;

export async function confirmWrite({ route, body, title, verb, done }) {
  const content = h("div.dialog-body", h("p.quiet", "Working out what this would change…"));
  const confirm = h("button.primary", { disabled: true, onclick: commit }, verb);
  const cancel = h("button", { autofocus: true, onclick: () => dialog.close() }, "Cancel");
  const dialog = h("dialog", { "aria-label": title, onclose: () => dialog.remove() }, h("h2", title), content, h("footer", cancel, confirm));
  const fail = (error) => content.replaceChildren(h("p.banner.bad", { role: "alert" }, sentence(error.message)));
  document.body.append(dialog);
  dialog.showModal();

  async function commit() {
    confirm.disabled = true;
    try {
      const { skipped = [] } = await post(route, body);
      dialog.close();
      toast(skipped?.length ? `${done}, but for ${count(skipped.length, "change")}.` : `${done}.`);
      dispatchEvent(new Event("written"));
    } catch (error) {
      fail(error);
    }
  }

  try {
    const trial = await post(route, { ...body, dry_run: true });
    content.replaceChildren(preview(trial));
    confirm.disabled = trial.action === "unchanged";
  } catch (error) {
    fail(error);
  }
}

function preview(trial) {
  const paths = trial.action === "unchanged" ? [] : [...new Set([trial.path, ...(trial.updated ?? [])].filter(Boolean))];
  const skipped = trial.skipped ?? [];
  return h("div",
    h("p", paths.length ? `This changes ${count(paths.length, "file")}. What it replaces stays in history.` : "There is nothing to change."),
    h("ul", paths.slice(0, maxListed).map((path) => h("li", path)), paths.length > maxListed && h("li", "…")),
    paths.length === 1 && Boolean(trial.diff) && diff(trial.diff),
    skipped.length > 0 && [h("p", "These are left alone:"), h("ul", skipped.slice(0, maxListed).map((s) => h("li", `${s.path}: ${s.reason}`)))]);
}

let hideToast;

export function toast(text) {
  byId("toast").textContent = text;
  clearTimeout(hideToast);
  hideToast = setTimeout(() => (byId("toast").textContent = ""), 5000);
}

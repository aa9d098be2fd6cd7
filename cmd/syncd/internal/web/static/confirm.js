// The page's writes. Each is first a dry run, and is then sent with that run's plan,
// so the daemon does exactly what was shown, or nothing.
import { get, write } from "./api.js";
import { clashes, foldedChange } from "./changes.js";
import { h } from "./dom.js";
import { count } from "./format.js";
import { leaseRow } from "./leases.js";
import { sentence } from "./parts.js";
import { announceWrite, toast } from "./toast.js";
import { randomKey } from "./visit.js";

const patience = 30000;
const mostUnfolded = 2; // with more files, the list of them matters most

/**
 * Shows a write, and makes it if the reader agrees.
 *   route, method, body   the request; body may be a function, to read a field of the preview
 *   title                 a string, or an async function that is asked again for each preview
 *   verb, done            "Undo" and "Undone", say
 *   note                  said above the files
 *   preview               replaces the list of files, for a write that changes none
 */
export function confirmWrite(request) {
  const { route, method = "POST", body, title, verb } = request;
  const heading = h("h2", { id: "dialog-title" }, typeof title === "string" ? title : verb);
  const content = h("div.dialog-body");
  const confirm = h("button.primary", verb);
  const cancel = h("button", { autofocus: true, onclick: () => dialog.close() }, "Cancel");
  const dialog = h("dialog", { "aria-labelledby": heading.id, onclose: () => dialog.remove() }, heading, content, h("footer", cancel, confirm));
  const send = (params, key) =>
    write(method, route, typeof body === "function" ? body() : body, params, key, key && AbortSignal.timeout(patience));

  /** Shows one stage. Without `onConfirm` there is nothing to agree to. */
  function present(nodes, { onConfirm, label = verb, leave = "Close", sending = false } = {}) {
    content.replaceChildren(h("div", nodes));
    Object.assign(confirm, { textContent: label, disabled: !onConfirm, onclick: onConfirm });
    Object.assign(cancel, { textContent: leave, disabled: sending });
    // What has been sent cannot be called back, so the dialog must not seem to.
    dialog.setAttribute("closedby", sending ? "none" : "closerequest");
    dialog.oncancel = sending ? (event) => event.preventDefault() : null;
    if (!sending) cancel.focus();
  }

  async function preview(why) {
    present(h("p.quiet", "Working out what this would change…"), { leave: "Cancel" });
    try {
      const trial = await send({ dry_run: true, itemize: request.preview ? null : true });
      if (typeof title === "function") heading.textContent = await title();
      const key = randomKey();
      const possible = trial.action !== "unchanged" || request.evenIfUnchanged;
      present([why && alert(why), request.preview?.(trial) ?? effects(request, trial)], possible ? { onConfirm: () => commit(trial, key), leave: "Cancel" } : {});
    } catch (error) {
      await refused(error);
    }
  }

  async function commit(trial, key) {
    present(h("p.quiet", { role: "status" }, "Sent. Waiting for syncd to answer…"), { sending: true, leave: "Cancel" });
    // Under one key a repeat writes nothing, and gets the first reply.
    const attempt = () => send({ plan: trial.plan }, key);
    try {
      const result = await attempt().catch((error) => (error.code === "offline" ? attempt() : Promise.reject(error)));
      dialog.close();
      toast(report(request, trial, result));
    } catch (error) {
      if (!dialog.open) document.body.appendChild(dialog).showModal();
      if (error.code === "plan_changed") {
        await preview("The files changed after that preview, so nothing was written. This is what would happen now.");
      } else if (error.code === "offline") {
        present(alert("syncd did not answer, so this may or may not have happened. Trying again is safe: it will not happen twice."),
          { onConfirm: () => commit(trial, key), label: "Try again" });
      } else {
        await refused(error);
      }
    }
    announceWrite();
  }

  async function refused(error) {
    const leases = error.code === "reserved" ? await leasesOn(error.path) : [];
    present([
      h("p.banner.bad", { role: "alert" }, leases.length
        ? `${error.path} is reserved by ${error.holder}. Nothing was written. Release the reservation to go on.`
        : sentence(error.message)),
      clashes(error.conflicts ?? []),
      leases.length > 0 && h("section.run", h("ol", leases.map((lease) => leaseRow(lease, () => preview())))),
    ]);
  }

  document.body.appendChild(dialog).showModal();
  preview();
}

const alert = (text) => h("p.banner", { role: "alert" }, text);

async function leasesOn(path) {
  const reply = await get("reservations", { path }).catch(() => null);
  return reply?.file_reservations.filter((lease) => lease.exclusive) ?? [];
}

function effects({ done, note }, { action, items = [], skipped = [], warnings = [], broken_count: broken }) {
  const lead = items.length ? `This changes ${count(items.length, "file")}. What it replaces stays in history.` : "In the end this leaves every file as it is.";
  return [
    h("p", action === "unchanged" ? `Nothing ${skipped.length ? "can" : "needs to"} be ${done.toLowerCase()}.` : [lead, note && " " + note]),
    skipped.length > 0 && h("div.banner", `${count(skipped.length, "change")} must be left alone:`,
      h("ul", skipped.map(({ path, reason }) => h("li", h("strong", path), ": " + reason)))),
    broken > 0 && h("p.banner", `It breaks ${count(broken, "link")} in other files.`),
    warnings.map((warning) => h("p.banner", sentence(warning))),
    items.map((item) => foldedChange(item, items.length <= mostUnfolded)),
  ];
}

/** The plan held, so the preview's files are the ones that changed. */
function report({ done }, { items = [] }, { skipped = [] }) {
  const changed = items.length === 1 ? items[0].path : count(items.length, "file");
  const left = [...new Set(skipped.map(({ path }) => path))];
  if (left.length) return `${done} in part: ${changed} changed. Left alone: ${left.length > 3 ? count(left.length, "file") : left.join(", ")}.`;
  return items.length ? `${done}: ${changed} changed.` : `${done}.`;
}

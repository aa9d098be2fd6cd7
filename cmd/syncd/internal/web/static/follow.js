// Keeps a view on its file, by the file's lasting id, when that is moved or deleted.
import { get } from "./api.js";
import { confirmWrite } from "./confirm.js";
import { h } from "./dom.js";
import { noteName, writer } from "./format.js";
import { canWrite } from "./identity.js";
import { empty, when } from "./parts.js";
import { current, href, isNote } from "./route.js";
import { toast } from "./toast.js";
import { visit } from "./visit.js";

/** Finds the route's file, and puts its present path in the address. */
export async function locate(route, signal) {
  const at = await get("locate/" + route.path, { lasting: visit.file }, signal);
  if (at.path !== route.path) {
    if (visit.file === at.id && !at.deleted) toast(`${route.path} was moved to ${at.path}.`);
    const view = route.view === "history" ? route.view : isNote(at.path) ? "note" : "file";
    history.replaceState(history.state, "", href(view, at.path, route.params));
  }
  visit.file = at.id;
  return at;
}

/** Makes a view of `note` and `file`, which each take the route, the file's location and a signal. */
export const following = (note, file) => async (route, signal) => {
  const at = await locate(route, signal).catch((error) => (error.code === "not_found" && route.view === "note" ? null : Promise.reject(error)));
  if (!at) return note(route, at, signal); // which also finds a note that is on disk, and not yet indexed
  return at.deleted ? deleted(at) : (isNote(at.path) ? note : file)(current(), at, signal);
};

export const restoreButton = (path) => canWrite() && h("button", {
  onclick: () => confirmWrite({ route: "restore", body: { path }, title: `Bring back ${path}?`, verb: "Restore", done: "Restored" }),
}, "Restore");

function deleted({ path, by, modified }) {
  const state = empty("notes", `${noteName(path)} was deleted`, by === "disk" ? "It was deleted outside syncd " : `${writer(by)} deleted it `, when(modified), ".");
  state.append(h("div.chips", h("a.button", { href: href("history", path) }, "Look in history"), restoreButton(path)));
  return { title: noteName(path), node: h("div.page", state) };
}

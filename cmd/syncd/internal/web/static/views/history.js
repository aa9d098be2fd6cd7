// A file's versions, what each changed, and restore.
import { getText, url } from "../api.js";
import { badge } from "../changes.js";
import { confirmWrite } from "../confirm.js";
import { h } from "../dom.js";
import { locate } from "../follow.js";
import { baseName, count, moment, noteName, size, writer } from "../format.js";
import { canWrite } from "../identity.js";
import { paged } from "../paging.js";
import { asAdded, avatar, diff, empty, heading, when } from "../parts.js";
import { current, fileHref, href, isNote } from "../route.js";

export default async function history(asked, signal) {
  await locate(asked, signal).catch((error) => error.code === "not_found" || Promise.reject(error));
  const route = current();
  const { revision, hash } = route.params;
  const named = (v) => (revision ? String(v.revision) === revision : !hash || v.hash === hash);
  const { path, hash: now, entries, versions, more } = await paged("timeline/" + route.path, "entries", {}, signal, { needs: named });
  const chosen = entries.find(named);
  const title = "History of " + noteName(path);
  const item = (v) => h("li", { "data-key": v.revision || v.hash }, h("a.version", {
    href: route.with({ revision: v.revision || null, hash: v.revision ? null : v.hash }), "aria-current": v === chosen && "true", "data-row": true,
  }, avatar(v.by), h("div", h("strong", writer(v.by)), h("small", when(v.time), v.hash !== "" && " · " + size(v.size))),
  (!v.hash || v.repair || v.kind === "rescued") && badge(v), now !== "" && v === entries.find((e) => e.hash) && h("span.badge", "now")));

  const node = h("div.page.wide",
    heading(title, `${path} · ${count(versions, "version")}`, now !== "" && h("a.button", { href: fileHref(path) }, "Open")),
    now === "" && h("p.banner", "This file was deleted. Restore a version to bring it back."),
    entries.length === 0
      ? empty("activity", "No versions are kept", "Older versions leave history when its retention runs out.")
      : h("div.split",
        h("div", h("ol.versions", entries.map(item)), more),
        chosen ? await details(path, chosen, now, signal) : h("p.diff.same", "That version is no longer kept.")));
  return { title, node };
}

async function details(path, version, now, signal) {
  const route = "history/" + path;
  const { kind, before } = version;
  const hash = kind === "deleted" ? before : version.hash;
  let change = h("p.diff.same", "Only text is compared. ", h("a", { href: url(route, { hash }), download: baseName(path) }, "Download this version."));
  let what = version.repair ? "Links mended after a move or a rename" : before ? "What changed from the version before" : "The oldest version that is kept";
  if (!hash) {
    change = h("p.diff.same", kind === "moved" ? `${version.from} → ${version.path}` : "Its text is not kept.");
  } else if (isNote(path) || /\.(canvas|base)$/i.test(path)) {
    const whole = async () => asAdded(await getText(route, { hash }, signal));
    if (kind === "deleted") change = diff((await whole()).replace(/^\+/gm, "-").replace("-0,0 +1", "-1 +0,0"));
    else change = diff(before ? await getText(route, { from: before, to: hash }, signal) : await whole());
  }
  if (!version.hash) what = kind === "moved" ? "The file was moved" : "The file was deleted";
  const restore = () => confirmWrite({
    route: "restore", body: { path, hash }, verb: "Restore", done: "Restored",
    title: kind === "deleted" ? "Restore the version that was deleted?" : `Restore the version of ${moment(version.time)}?`,
  });
  return h("section",
    h("div.version-head",
      h("div", h("strong", moment(version.time)), h("p.quiet", what, version.revision > 0 && [" · ", h("a", { href: href("call", String(version.revision)) }, "The whole call")])),
      hash !== "" && hash !== now && canWrite() && h("button.primary", { "data-restore": hash, onclick: restore }, "Restore this version")),
    change);
}

// A file's versions, what each changed, and restore.
import { getText, list, url } from "../api.js";
import { h } from "../dom.js";
import { baseName, count, moment, noteName, size, writer } from "../format.js";
import { live } from "../live.js";
import { asAdded, avatar, diff, empty, heading, more, when } from "../parts.js";
import { fileHref, isNote } from "../route.js";
import { confirmWrite } from "../write.js";

export default async function history(route, signal) {
  const { path, deleted, versions, total } = await list("history/" + route.path, "versions", route.count + 1, {}, signal);
  const { revision, hash } = route.params;
  const at = Math.max(0, versions.findIndex((v) => (revision ? String(v.revision) === revision : v.hash === hash)));
  const title = "History of " + noteName(path);
  const item = (v, i) => h("li", h("a.version", {
    href: route.with({ revision: v.revision || null, hash: v.revision ? null : v.hash }), "aria-current": i === at && "true", "data-row": true,
  }, avatar(v.by), h("div", h("strong", writer(v.by)), h("small", when(v.time), " · ", size(v.size))), i === 0 && !deleted && h("span.badge", "now")));

  const node = h("div.page.wide",
    heading(title, `${path} · ${count(total, "version")}`, !deleted && h("a.button", { href: fileHref(path) }, "Open")),
    deleted && h("p.banner", "This file was deleted. Restore a version to bring it back."),
    versions.length === 0
      ? empty("activity", "No versions are kept", "Older versions leave history when its retention runs out.")
      : h("div.split",
        h("div", h("ol.versions", versions.slice(0, route.count).map(item)), more(route, route.count, total)),
        await details(path, versions[at], versions[at + 1], !deleted && versions[at].hash === versions[0].hash, signal)));
  return { title, node };
}

async function details(path, version, before, isCurrent, signal) {
  const route = "history/" + path;
  let change = h("p.diff.same", "Only notes are compared. ", h("a", { href: url(route, { hash: version.hash }), download: baseName(path) }, "Download this version."));
  if (isNote(path)) {
    change = diff(before ? await getText(route, { from: before.hash, to: version.hash }, signal) : asAdded(await getText(route, { hash: version.hash }, signal)));
  }
  const restore = () => confirmWrite({
    route: "restore", body: { path, hash: version.hash }, title: `Restore the version of ${moment(version.time)}?`, verb: "Restore", done: "Restored",
  });
  return h("section",
    h("div.version-head",
      h("div", h("strong", moment(version.time)), h("p.quiet", before ? "What changed from the version before" : "The oldest version that is kept")),
      !isCurrent && !live.status?.read_only && h("button.primary", { "data-restore": version.hash, onclick: restore }, "Restore this version")),
    change);
}

// The page's addresses: #/VIEW/PATH?PARAMS. All that a view shows follows from one.
import { escapePath, queryString } from "./api.js";

export const href = (view, path = "", params = {}) => `#/${view}${path && "/" + escapePath(path)}${queryString(params)}`;

export const isNote = (path) => /\.(md|markdown)$/i.test(path);

export const fileHref = (path, params) => (isNote(path) ? href("note", path, params) : href("file", path));

export function current() {
  const [, view, path, query] = location.hash.match(/^#?\/?([^/?]*)\/?([^?]*)\??(.*)$/);
  const route = { view: view || "search", path, params: Object.fromEntries([...new URLSearchParams(query)].filter(([, value]) => value)) };
  try {
    route.path = decodeURIComponent(path);
  } catch {
    // A "%" that was typed by hand stands for itself.
  }
  route.with = (changes) => href(route.view, route.path, { ...route.params, ...changes });
  return route;
}

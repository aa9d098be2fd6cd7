import js from "@eslint/js";
import globals from "globals";

const page = "cmd/syncd/internal/web/static/";

// The files of the first release are not linted. Every other JavaScript file is.
const released = [
  ".ci/mcp-client/check.js",
  page + "api.js",
  page + "app.js",
  page + "docs.js",
  page + "dom.js",
  page + "format.js",
  page + "keys.js",
  page + "live.js",
  page + "parts.js",
  page + "route.js",
  page + "sidebar.js",
  page + "theme.js",
  page + "views/activity.js",
  page + "views/conflict.js",
  page + "views/connections.js",
  page + "views/failure.js",
  page + "views/file.js",
  page + "views/history.js",
  page + "views/note.js",
  page + "views/problems.js",
  page + "views/reservations.js",
  page + "views/search.js",
  page + "views/signedout.js",
];

export default [
  { ignores: [...released, ".demo/", "dist/"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  { files: [page + "**"], languageOptions: { globals: globals.browser } },
  { ignores: [page + "**"], languageOptions: { globals: globals.node } },
];

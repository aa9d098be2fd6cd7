// Runs the MCP project's conformance suite against a syncd binary, with the usual
// tools and with Basic Memory's:  node conformance.js PATH-TO-SYNCD
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { execFile } from "node:child_process";
import console from "node:console";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import process from "node:process";
import { promisify } from "node:util";
import { withDaemon } from "./daemon.js";

const suite = path.join(import.meta.dirname, "node_modules/@modelcontextprotocol/conformance/dist/index.js");
const run = (...args) => promisify(execFile)(process.execPath, [suite, ...args]);

const applies = ["server-initialize", "ping", "tools-list", "resources-list", "prompts-list", "server-sse-multiple-streams", "dns-rebinding-protection"];

// Every other scenario, by the reason why it does not apply.
const doesNotApply = {
  "it calls a tool, prompt or resource that only the suite's own test server has": [
    "tools-call-simple-text", "tools-call-image", "tools-call-audio", "tools-call-embedded-resource", "tools-call-mixed-content",
    "tools-call-error", "tools-call-with-logging", "tools-call-with-progress", "tools-call-sampling", "tools-call-elicitation",
    "json-schema-2020-12", "elicitation-sep1034-defaults", "elicitation-sep1330-enums", "server-sse-polling",
    "resources-read-text", "resources-read-binary", "resources-templates-read",
    "prompts-get-simple", "prompts-get-with-args", "prompts-get-embedded-resource", "prompts-get-with-image",
  ],
  "it needs a capability that syncd does not declare": ["logging-set-level", "completion-complete", "resources-subscribe", "resources-unsubscribe"],
};

const listed = [...(await run("list", "--server")).stdout.matchAll(/^ +- (\S+)/gm)].map((match) => match[1]);
assert.deepEqual(listed.sort(), [...applies, ...Object.values(doesNotApply).flat()].sort(), "each scenario must be in one of the lists");

// The suite cannot send a token, so a proxy adds headers. It passes Host and Origin on as they are.
async function proxyTo(url, headers) {
  const proxy = http.createServer((request, response) => {
    const onward = http.request(url, { method: request.method, headers: { ...request.headers, ...headers } }, (reply) => {
      response.writeHead(reply.statusCode, reply.headers);
      reply.pipe(response);
    });
    request.pipe(onward.on("error", () => response.destroy()));
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  return proxy;
}

await withDaemon(async ({ url, token, root }) => {
  const settings = { Default: "main", Projects: [{ name: "main", vault: "notes", dir: fs.realpathSync(path.join(root, "notes")) }] };
  const adapter = { "syncd-basic-memory": Buffer.from(JSON.stringify(settings)).toString("base64") };
  for (const [mode, headers] of Object.entries({ usual: {}, "basic-memory": adapter })) {
    const proxy = await proxyTo(url, { authorization: `Bearer ${token}`, ...headers });
    try {
      for (const scenario of applies) {
        const out = path.join(root, "results", mode, scenario);
        // A failure is read from the checks, which say more than the exit status.
        await run("server", "--url", `http://127.0.0.1:${proxy.address().port}/mcp`, "--scenario", scenario, "-o", out).catch(() => {});
        const checks = JSON.parse(fs.readFileSync(path.join(out, fs.readdirSync(out)[0], "checks.json"), "utf8"));
        const passed = checks.filter((check) => check.status === "SUCCESS");
        assert.deepEqual(checks.filter((check) => ["FAILURE", "WARNING"].includes(check.status)), [], `${mode}: ${scenario}`);
        assert.ok(passed.length > 0, `${mode}: ${scenario} checked nothing`);
        console.log(`${mode}: ${scenario}: ${passed.length} passed`);
      }
    } finally {
      proxy.close();
      proxy.closeAllConnections();
    }
  }
});
for (const [reason, scenarios] of Object.entries(doesNotApply)) {
  console.log(`Not run, since ${reason}: ${scenarios.join(", ")}`);
}

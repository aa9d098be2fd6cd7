// Has the MCP project's own client list and call every tool of a syncd binary,
// over stdio and over Streamable HTTP:  node check.js PATH-TO-SYNCD
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import readline from "node:readline";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { AjvJsonSchemaValidator } from "@modelcontextprotocol/sdk/validation/ajv";

const syncd = path.resolve(process.argv[2]);
const pixel = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

async function exercise(name, transport) {
  const client = new Client({ name: "check", version: "1" });
  await client.connect(transport);
  const { tools } = await client.listTools();
  const validators = new Map(tools.map((t) => [t.name, new AjvJsonSchemaValidator().getValidator(t.inputSchema)]));
  const uncalled = new Set(validators.keys());
  const call = async (tool, args = {}) => {
    assert.ok(validators.get(tool)(args).valid, `${tool}: its schema refuses ${JSON.stringify(args)}`);
    const result = await client.callTool({ name: tool, arguments: args });
    assert.ok(!result.isError, `${tool}: ${result.content[0].text}`);
    uncalled.delete(tool);
    return result.structuredContent ?? result.content.at(-1);
  };

  const project_key = (await call("list_memory_projects")).default_project;
  assert.equal((await call("ensure_project", { human_key: project_key })).slug, "notes");
  const me = { project_key, agent_name: (await call("register_agent", { project_key, program: "check", model: "none" })).name };
  const { granted } = await call("file_reservation_paths", { ...me, paths: [name, "spare.md"], ttl_seconds: 60 });
  assert.equal((await call("renew_file_reservations", { ...me, extend_seconds: 60 })).renewed, 2);
  assert.equal((await call("list_file_reservations", { project_key })).file_reservations.length, 2);

  const content = `Shallow.\n\n## Log\n- [fact] it has newts\n- [ ] dredge [[Heron]] [[Nowhere]]\n`;
  const first = await call("write_note", { title: "Pond", directory: name, content, tags: ["water"], metadata: { depth: 2 } });
  const identifier = first.permalink;
  await call("edit_note", { identifier, operation: "append", content: `${name}frog`, expected_hash: first.checksum });
  assert.match((await call("read_note", { identifier })).content, /frog/);
  assert.equal((await call("view_note", { identifier })).frontmatter.depth, 2);
  assert.equal((await call("search_notes", { query: `${name}frog`, metadata_filters: { depth: { $gt: 1 } } })).total, 1);
  assert.equal((await call("build_context", { url: `memory://${name}/*` })).results[0].related_results[0].title, "Heron");
  assert.ok((await call("recent_activity", { timeframe: "2 days ago" })).results.some((n) => n.permalink === identifier));
  assert.equal((await call("list_directory", { dir_name: name })).nodes[0].name, "Pond.md");
  assert.equal((await call("read_content", { path: "dot.png" })).type, "image");
  assert.ok((await call("list_backlinks", { identifier: "Heron" })).backlinks.some((l) => l.path === first.file_path));
  assert.ok((await call("query_base", { base: "filters: depth == 2" })).rows.some((r) => r.path === first.file_path));
  assert.equal((await call("list_tags")).tags[0].tag, "water");
  assert.equal((await call("list_tasks", { status: "todo", query: `path:${name}` })).total, 1);
  assert.equal((await call("list_problems")).problems[0].kind, "broken_link");
  assert.equal((await call("note_history", { identifier })).versions[0].by, me.agent_name);
  assert.equal((await call("rename_tag", { tag: "water", new_tag: "wet", dry_run: true })).action, "updated");
  assert.equal((await call("refactor", { operation: "rename_heading", identifier, section: "Log", to: "Diary" })).action, "updated");
  const moved = await call("move_note", { identifier, destination_path: `${name}/Lake.md` });
  await call("undo_changes", { revision: moved.revision });
  assert.ok((await call("delete_note", { identifier: first.file_path })).deleted);
  assert.equal((await call("restore_note", { identifier: first.file_path })).action, "created");
  assert.match((await call("daily_note", { append: `${name} was here` })).file_path, /^\d{4}-\d\d-\d\d\.md$/);

  const heron = path.join(vault, "Heron.md");
  const opened = fs.readFileSync(heron, "utf8");
  const lost = await call("edit_note", { identifier: "Heron", operation: "append", content: `Seen over ${name}.` });
  fs.writeFileSync(heron, `Typed during ${name}.\n\n${opened}`);
  assert.equal((await call("list_problems", { kind: "overwritten_edit" })).total, 1);
  await call("reapply_edit", { revision: lost.revision });
  assert.match(fs.readFileSync(heron, "utf8"), new RegExp(`^Typed during ${name}.*Seen over ${name}`, "s"));

  assert.equal((await call("force_release_file_reservation", { ...me, file_reservation_id: granted[1].id })).released, 1);
  assert.equal((await call("release_file_reservations", me)).released, 1);
  assert.deepEqual((await call("fetch_inbox", me)).messages.map((m) => m.kind), ["overwritten_edit"]);
  assert.deepEqual([...uncalled], [], "tools that were never called");
  assert.ok((await client.callTool({ name: "read_note", arguments: { identifier: "absent" } })).isError);

  assert.equal((await client.listResourceTemplates()).resourceTemplates.length, 1);
  const { resources } = await client.listResources();
  assert.ok(resources.length >= 3);
  for (const { uri, name } of resources) {
    const { contents } = await client.readResource({ uri });
    assert.equal(contents[0].text ?? contents[0].blob, fs.readFileSync(path.join(vault, name), "utf8"));
  }
  await client.close();
  console.log(`${name}: ${tools.length} tools listed, their schemas compiled, all called; ${resources.length} resources read`);
}

const root = fs.mkdtempSync(path.join(os.tmpdir(), "syncd-mcp-"));
const [vault, state, config] = ["notes", "state", "config.toml"].map((name) => path.join(root, name));
fs.mkdirSync(vault);
fs.writeFileSync(config, "");
fs.writeFileSync(path.join(vault, "Heron.md"), "A grey bird.\n");
fs.writeFileSync(path.join(vault, "50% of (nothing).md"), "");
fs.writeFileSync(path.join(vault, "dot.png"), Buffer.from(pixel, "base64"));
const token = crypto.randomUUID();
const env = { SYNCD_TOKEN: token, SYNCD_ADDR: "127.0.0.1:0", HOME: root };
const flags = ["--state", state, "--config", config];
const daemon = spawn(syncd, ["serve", vault, ...flags], { env, stdio: ["ignore", "pipe", "inherit"] });
const exited = once(daemon, "exit");
try {
  const [line] = await once(readline.createInterface(daemon.stdout), "line");
  const url = new URL("/mcp", line.split(" ").at(-1));
  await exercise("stdio", new StdioClientTransport({ command: syncd, args: ["mcp", "--vault", vault, ...flags], env }));
  await exercise("http", new StreamableHTTPClientTransport(url, { requestInit: { headers: { Authorization: `Bearer ${token}` } } }));
} finally {
  daemon.kill();
  await exited;
  fs.rmSync(root, { recursive: true });
}

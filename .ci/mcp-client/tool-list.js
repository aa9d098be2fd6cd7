// Counts the tokens of the tool list, and has the official client call the tools that
// --basic-memory adds or reshapes, which it holds to their output schemas:
//   node tool-list.js PATH-TO-SYNCD
import assert from "node:assert/strict";
import console from "node:console";
import path from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { encode } from "gpt-tokenizer/encoding/cl100k_base";
import { withDaemon } from "./daemon.js";

const budget = 6500;

async function connect(settings) {
  const client = new Client({ name: "check", version: "1" });
  await client.connect(new StdioClientTransport(settings));
  return client;
}

await withDaemon(async ({ root, stdio }) => {
  const sizes = [];
  for (const flags of [[], ["--tools", "notes,search"], ["--basic-memory"]]) {
    const client = await connect(stdio(...flags));
    const { tools } = await client.listTools();
    sizes.push(encode(JSON.stringify(tools)).length);
    console.log(`syncd mcp ${flags.join(" ")}: ${tools.length} tools, ${sizes.at(-1)} tokens, and ${encode(client.getInstructions()).length} of instructions`);
    await client.close();
  }
  assert.ok(sizes[0] <= budget, `the default tool list may have ${budget} tokens`);

  const client = await connect(stdio("--basic-memory"));
  await client.listTools(); // from which it learns the output schemas
  for (const [name, args] of [
    ["write_note", { title: "Bird", note_type: "schema", content: "", metadata: { entity: "bird", schema: { colour: "string" } } }],
    ["edit_note", { identifier: "Log", operation: "append", content: "- saw [[Heron]]" }],
    ["read_note", { identifier: "Heron" }],
    ["read_content", { path: "Heron.md" }],
    ["search_notes", { query: "gre", entity_types: ["observation"] }],
    ["build_context", { url: "memory://*/saw/*" }],
    ["recent_activity", { output_format: "json" }],
    ["list_directory", {}],
    ["list_memory_projects", {}],
    ["move_note", { identifier: "absent", destination_path: "x.md" }],
    ["delete_note", { identifier: "absent" }],
    ["schema_validate", {}],
    ["schema_infer", { note_type: "bird" }],
    ["schema_diff", { note_type: "bird" }],
    ["list_workspaces", {}],
    ["create_memory_project", { project_name: "side", project_path: path.join(root, "side") }],
    ["delete_project", { project_name: "side" }],
    ["search", { query: "heron" }],
    ["fetch", { id: "heron" }],
  ]) {
    const result = await client.callTool({ name, arguments: args });
    assert.ok(!result.isError, `${name}: ${result.content[0].text}`);
  }
  assert.equal((await client.listPrompts()).prompts.length, 4);
  await client.close();
  console.log("--basic-memory: each of its replies fits its output schema");
});

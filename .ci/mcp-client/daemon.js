// Runs a function against a syncd binary that serves a scratch vault on loopback.
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import process from "node:process";
import readline from "node:readline";
import { URL } from "node:url";

export async function withDaemon(use) {
  const syncd = path.resolve(process.argv[2]);
  const root = fs.mkdtempSync(path.join(os.tmpdir(), "syncd-mcp-"));
  const [vault, state, config] = ["notes", "state", "config.toml"].map((name) => path.join(root, name));
  fs.mkdirSync(vault);
  fs.writeFileSync(config, "");
  fs.writeFileSync(path.join(vault, "Heron.md"), "---\ntype: bird\n---\n- [colour] grey\n");
  const token = randomUUID();
  const env = { SYNCD_TOKEN: token, SYNCD_ADDR: "127.0.0.1:0", HOME: root };
  const flags = ["--state", state, "--config", config];
  const daemon = spawn(syncd, ["serve", vault, ...flags], { env, stdio: ["ignore", "pipe", "inherit"] });
  const exited = once(daemon, "exit");
  try {
    const [line] = await once(readline.createInterface(daemon.stdout), "line");
    const stdio = (...more) => ({ command: syncd, args: ["mcp", "--vault", vault, ...flags, ...more], env });
    await use({ url: new URL("/mcp", line.split(" ").at(-1)), token, root, stdio });
  } finally {
    daemon.kill();
    await exited;
    fs.rmSync(root, { recursive: true });
  }
}

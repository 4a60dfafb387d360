// surefind for DeepSeek Harness. This side only adapts; surefind/dsh/methods.py makes the answers.

import { addedTool } from "./added.js";
import { Child } from "./child.js";
import { checkConfig, readJson } from "./config.js";
import { allowEditsOfShown } from "./edits.js";
import { isDeniedToRead, withinGuards } from "./guards.js";
import { findCommand, whenRemoved } from "./program.js";
import { searchTool } from "./search.js";
import { keepShadows } from "./shadows.js";

export const name = "surefind";
export const inject = ["agents", "subprocess", "tools"];

const FILE_TOOLS = new Set(["read", "write", "edit"]);
const BUILTIN_PARAMETERS = { grep: "pattern,path,include", glob: "pattern,path" };

export async function apply(ctx, config) {
  checkConfig(config ?? {});
  const { enabled = true, command: named, codeTools = true, findFile = {}, ...caps } = config ?? {};
  if (!enabled) return;

  // The shipped profiles print nothing of ctx.logger once they have started.
  const log = (message) => console.error(`surefind: ${message}`);
  const command = named ?? (await findCommand(ctx.subprocess, log));
  if (!command) return;
  const child = new Child(ctx.subprocess, command, { findFile }, log);
  ctx.effect(() => () => child.close());
  whenRemoved(ctx, () => child.close());

  // Before 0.2 a session stayed in the directory where it began. `get` is used since `ensure`
  // waits for the disk; if the directory is gone, the built-in answers and recovers from that.
  const directoryOf = (agent) =>
    ctx.get("workingDirectory")?.get(agent.session) ?? agent.session.header.cwd;

  const tools = readJson("tools.json");
  const { version } = readJson("package.json");
  const isDenied = (path, exec) => isDeniedToRead(ctx.tools, exec, directoryOf(exec.agent), path);
  const answered = allowEditsOfShown({ ctx, child, directoryOf, isDenied });
  const ask = (params, exec, signal = exec.signal) => {
    const cwd = exec.agent ? directoryOf(exec.agent) : process.cwd();
    return withinGuards(ctx.tools, exec, cwd, (denied) =>
      child.request("dsh/tool", { ...params, cwd, version, denied }, signal),
    ).catch((error) => {
      // Only a surefind older than this plugin finds fault with the request itself.
      if (error.code === "usage") error.message += "; run `surefind install dsh`";
      throw error;
    });
  };
  const host = { ctx, log, ask, answered };
  const companions = { grep: [], glob: [] };
  for (const [tool, declared] of Object.entries(tools)) {
    if (tool in companions || (declared.offeredWith === "grep" && !codeTools)) continue;
    ctx.tools.register(addedTool(host, tool, declared));
    companions[declared.offeredWith].push(tool);
  }

  // The tree is indexed while the user types. What is wrong with it is left for a search to report.
  const withGrep = new WeakSet();
  const warmUp = (cwd) => child.request("warmUp", { cwd }).catch(() => {});
  ctx.on("session/event", (session, { type, data }) => {
    if (type === "working-directory/change" && withGrep.has(session)) warmUp(data.cwd);
  });

  keepShadows(ctx, companions, (tool, builtin, builtinCaps, agent) => {
    if (Object.keys(builtin.parameters.properties).join() !== BUILTIN_PARAMETERS[tool]) {
      log(`${tool} is left alone, since it has parameters that this version does not know`);
      return undefined;
    }
    child.start(); // Python loads while the model thinks
    if (tool === "grep") {
      withGrep.add(agent.session);
      warmUp(directoryOf(agent));
    }
    return searchTool(host, builtin, tools[tool], builtinCaps, caps);
  });

  ctx.on("tools/result", ({ name: tool, agent }, { value }) => {
    if (!agent || !FILE_TOOLS.has(tool) || typeof value?.path !== "string") return;
    child.notify("record", { cwd: directoryOf(agent), paths: [value.path] });
  });
}

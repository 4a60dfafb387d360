import { spawn } from "node:child_process";
import { delimiter } from "node:path";

// `surefind status` then counts the searches of its shell under this host.
process.env.SUREFIND_HOST = HOST;

// The folder with surefind-rg goes first, and the one with the host's own ripgrep last.
if (AROUND_PATH) {
  process.env.PATH = [AROUND_PATH[0], process.env.PATH, AROUND_PATH[1]].join(delimiter);
}

// The agent neither waits for this nor hears of a failure.
// biome-ignore lint/correctness/noUnusedVariables: a host's own part is appended to this one
function record(cwd, input) {
  const [program, ...args] = RECORD;
  const child = spawn(program, args, { stdio: ["pipe", "ignore", "ignore"], windowsHide: true });
  child.on("error", () => {});
  child.stdin?.on("error", () => {});
  child.stdin?.end(JSON.stringify({ cwd, tool_input: input }));
}

// Which surefind the plugin runs when its config names none, and for how long.

import { existsSync } from "node:fs";
import { readJson } from "./config.js";
import { PLATFORM_PACKAGE, packagedProgram } from "./packaged.js";

const REMOVAL_POLL_MS = 1000;

// `surefind install dsh` notes how it was started. A bundle has the platform's package.
function ownCommand() {
  if (existsSync(new URL("launch.json", import.meta.url))) return readJson("launch.json").command;
  const program = packagedProgram("surefind");
  return program && [program];
}

// The plugin's own, else the one on PATH, else undefined after one line in the log. dsh looks for
// each where the workspace is, so on a remote machine only a surefind installed there is found.
export async function findCommand(subprocess, log) {
  const located = ([program, ...args]) =>
    subprocess.resolveExecutable(program).then(
      (path) => [path, ...args],
      () => undefined,
    );
  let why = `${PLATFORM_PACKAGE} is not installed`;
  try {
    const own = ownCommand();
    const command = own && (await located(own));
    if (command) return command;
    if (own) why = `${own[0]} is gone, or the workspace is on another machine`;
  } catch (error) {
    why = error.message;
  }
  const command = await located(["surefind"]);
  if (!command) log(`dsh's own tools answer: ${why}, and there is no surefind on PATH`);
  return command;
}

// Not every profile unloads a plugin that is removed while dsh runs. An upgrade takes the files
// away too, but only for a moment, so they must be missed twice.
export function whenRemoved(ctx, action) {
  let misses = 0;
  const timer = setInterval(() => {
    misses = existsSync(new URL(import.meta.url)) ? 0 : misses + 1;
    if (misses === 2) action();
  }, REMOVAL_POLL_MS).unref();
  ctx.effect(() => () => clearInterval(timer));
}

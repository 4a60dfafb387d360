// The frozen programs in this platform's npm package. The plugin and the package's `bin` run them.

import * as fs from "node:fs";
import { createRequire } from "node:module";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";

export const PLATFORM_PACKAGE = `surefind-dsh-${process.platform}-${process.arch}`;

// The program's path, or undefined if the package is not installed.
export function packagedProgram(name) {
  let manifest;
  try {
    manifest = createRequire(import.meta.url).resolve(`${PLATFORM_PACKAGE}/package.json`);
  } catch {
    return undefined;
  }
  const folder = join(dirname(manifest), "program");
  if (process.platform !== "win32") return join(folder, name);
  const { builtAt } = JSON.parse(fs.readFileSync(manifest, "utf8"));
  return join(runnableCopy(folder, builtAt), `${name}.exe`);
}

// Windows cannot remove a program that is running. It runs from a copy, one for each build, so
// that it never blocks an upgrade or a removal of the package.
function runnableCopy(source, builtAt) {
  const { SUREFIND_HOME, LOCALAPPDATA = join(homedir(), "AppData", "Local") } = process.env;
  const copies = resolve(SUREFIND_HOME || join(LOCALAPPDATA, "surefind"), "programs");
  const copy = join(copies, String(builtAt));
  if (fs.existsSync(copy)) return copy;
  const unfinished = `${copy}.${process.pid}`;
  try {
    copyFolder(source, unfinished);
    fs.renameSync(unfinished, copy);
  } catch (error) {
    fs.rmSync(unfinished, { recursive: true, force: true });
    if (!fs.existsSync(copy)) throw error; // otherwise another process was first
  }
  for (const name of fs.readdirSync(copies)) {
    if (Number.parseInt(name, 10) < builtAt) removeUnlessRunning(join(copies, name));
  }
  return copy;
}

// Some releases of Node crash in `cpSync` when a path is not ASCII.
function copyFolder(source, target) {
  fs.mkdirSync(target, { recursive: true });
  for (const entry of fs.readdirSync(source, { withFileTypes: true })) {
    const copy = entry.isDirectory() ? copyFolder : fs.copyFileSync;
    copy(join(source, entry.name), join(target, entry.name));
  }
}

function removeUnlessRunning(copy) {
  try {
    fs.closeSync(fs.openSync(join(copy, "surefind.exe"), "a")); // refused while it runs
    // Renamed first, so that a folder with a build's name is always whole.
    fs.renameSync(copy, `${copy}.old`);
    fs.rmSync(`${copy}.old`, { recursive: true });
  } catch {
    // The next upgrade tries again.
  }
}

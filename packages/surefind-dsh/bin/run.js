// Runs one of the platform package's programs in this process's place, as nearly as Node can.

import { spawn } from "node:child_process";
import { constants } from "node:os";
import { PLATFORM_PACKAGE, packagedProgram } from "../packaged.js";

function fail(message) {
  console.error(`surefind: ${message}`);
  process.exit(2);
}

function find(name) {
  try {
    return (
      packagedProgram(name) ??
      fail(`${PLATFORM_PACKAGE} is not installed; add it, or install surefind with pip`)
    );
  } catch (error) {
    fail(error.message);
  }
}

export function run(name) {
  const env = { ...process.env };
  // On Windows the program is a copy that an upgrade leaves behind, so hosts are given this script.
  if (process.platform === "win32" && name === "surefind") {
    env._SUREFIND_LAUNCH = JSON.stringify([process.execPath, process.argv[1]]);
  }
  const options = { env, stdio: "inherit", windowsHide: true };
  const child = spawn(find(name), process.argv.slice(2), options);
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
    // A Windows console tells the child itself, and `kill` there would end it at once.
    process.on(signal, () => process.platform === "win32" || child.kill(signal));
  }
  child.on("error", (error) => fail(error.message));
  child.on("exit", (code, signal) => process.exit(code ?? 128 + constants.signals[signal]));
}

// Asks dsh's guards whether they would let `read` open a file. No call is made, and no hook runs.

import { realpathSync } from "node:fs";
import { join, relative } from "node:path";

// Each round can bring up files that the last did not reach, such as a hint's.
const MOST_ROUNDS = 20;

function real(path) {
  try {
    return realpathSync.native(path);
  } catch {
    return path;
  }
}

// A guard sees a path as the model wrote it, so each usual way to write it is tried.
export function isDeniedToRead(tools, exec, cwd, path) {
  const spellings = [path, real(path)].flatMap((absolute) => {
    const inside = relative(real(cwd), absolute);
    return [absolute, inside, join(cwd, inside)];
  });
  return [...new Set(spellings)].some(
    (file_path) =>
      tools.guardReason({ ...exec, name: "read", arguments: { file_path } }) !== undefined,
  );
}

// Most hosts have no guard, and are spared the questions. If dsh's layout is new, it may have one.
function hasGuards({ layers }, agent) {
  const chain = agent ? layers?.chainLayers?.(agent) : [];
  return !chain || [layers?.global, ...chain].some((layer) => !layer?.guards?.isEmpty?.());
}

// Repeats `request(denied)` until its reply rests on no file that is denied to `read`.
export async function withinGuards(tools, exec, cwd, request) {
  if (!hasGuards(tools, exec.agent)) return request(undefined);
  const asked = new Set();
  const denied = [];
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const reply = await request(denied);
    const fresh = (reply.seen ?? []).filter((path) => !asked.has(path) && asked.add(path));
    const more = fresh.filter((path) => isDeniedToRead(tools, exec, cwd, path));
    if (more.length === 0) return reply;
    for (const path of more) denied.push(path);
  }
  throw new Error("the host's guards deny too much of this search; give a narrower path");
}

// Lets `edit` change lines that an answer showed, with no read. surefind/dsh/edits.py judges which.

import { basename } from "node:path";
import { FsError } from "@deepseek-ai/dsh-fs";

const INSTRUCTIONS = ["AGENTS.md", "CLAUDE.md", "AGENTS.local.md", "CLAUDE.local.md"];
const EXCEPTION =
  "Lines that a search showed you count as read: edit them directly, without a read first.";
// The latest answers about a file that are kept. Their texts must fit in one request.
const MOST_SIGHTINGS = 40;

// Returns `answered(exec, text, stamps)`, for a call to say what it is about to show.
export function allowEditsOfShown({ ctx, child, directoryOf, isDenied }) {
  const answers = new WeakMap();
  const sessions = new WeakMap();

  // `sightings` are by a file's name. `unread` has the files that dsh takes for read on our word.
  function stateOf(exec) {
    const session = exec?.agent?.session ?? {};
    if (!sessions.has(session)) sessions.set(session, { sightings: new Map(), unread: new Map() });
    return sessions.get(session);
  }

  function instructionNames() {
    const plugin = [...ctx.registry.values()].find(({ name }) => name === "agent-instructions");
    const configured = [...(plugin?.fibers ?? [])].flatMap(({ config }) => [
      ...(config?.instructionFileCandidates ?? []),
      ...(config?.localInstructionFileCandidates ?? []),
    ]);
    return [...INSTRUCTIONS, ...configured];
  }

  function judge(target, exec, sightings, known) {
    if (exec.name !== "edit" || isDenied(target.displayPath, exec)) return null;
    const { old_string: old, new_string, replace_all: replaceAll = false } = exec.arguments;
    const params = {
      ...{ old, new: new_string, replaceAll, sightings, known },
      paths: [target.targetKey, target.displayPath],
      cwd: directoryOf(exec.agent),
      instructions: instructionNames(),
    };
    return child.request("dsh/edit", params, exec.signal).catch(() => null);
  }

  // Only a text that reached the model counts: not a program's, nor one that a hook replaced.
  ctx.on("tools/result", (exec, { content }) => {
    const { text, stamps } = answers.get(exec.arguments) ?? {};
    if (!stamps || exec.parent || !content.some((block) => block.text?.includes(text))) return;
    const { sightings } = stateOf(exec);
    for (const [path, stamp] of Object.entries(stamps)) {
      const all = [...(sightings.get(basename(path)) ?? []), [path, stamp, text]];
      sightings.set(basename(path), all.slice(-MOST_SIGHTINGS));
    }
  });

  async function editIntent(target, exec, next) {
    const { sightings, unread } = stateOf(exec);
    const names = new Set([basename(target.targetKey), basename(target.displayPath)]);
    const seen = [...names].flatMap((name) => sightings.get(name) ?? []);
    const last = unread.get(target.targetKey);
    if (seen.length === 0 && !last) return next();

    let refused;
    const intent = await Promise.resolve(next()).catch((error) => {
      if (!["FS_NOT_OBSERVED", "FS_NOT_FOUND"].includes(error.code)) throw error;
      refused = error;
    });
    if (!(intent || refused)) return intent; // this dsh asks for no read
    // Taken before the file is judged, so that dsh refuses the edit after any later change.
    const version = (await ctx.get("fs").stat(target, exec.signal))?.version;
    if (intent && !last && intent.version === version) return intent; // it has been read

    const before = last && last.version === version ? last.known : [];
    const known = await judge(target, exec, seen, before);
    if (known) {
      ctx.emit("fs/observed", target, { kind: "present", version }, exec);
      unread.set(target.targetKey, { version, known: before, pending: { exec, known } });
      return { version };
    }
    if (refused) throw refused;
    if (intent.version !== version) return intent; // dsh says that it has changed
    throw new FsError(`edit requires reading "${target.displayPath}" first`, "FS_NOT_OBSERVED");
  }

  // An observation would also let `write` replace the whole file.
  async function writeIntent(target, exec, next) {
    const intent = await next();
    return stateOf(exec).unread.has(target.targetKey) ? { kind: "createIfAbsent" } : intent;
  }

  ctx.on("fs/edit-intent", editIntent, { prepend: true });
  ctx.on("fs/write-intent", writeIntent, { prepend: true });
  ctx.on("fs/observed", ({ targetKey }, { version }, exec) => {
    const { unread } = stateOf(exec);
    const pending = unread.get(targetKey)?.pending;
    if (pending && pending.exec === exec) unread.set(targetKey, { version, known: pending.known });
    else unread.delete(targetKey);
  });

  // dsh's own prompt says to read before any edit, so the exception goes right after it.
  ctx.inject(["systemPrompt"], ({ systemPrompt }) => {
    const order = systemPrompt.getSectionOrder?.("TOOL_EDIT");
    const has = (name, scope) => ctx.tools.get(name, scope) !== undefined;
    const applies = (scope) => has("edit", scope) && has("grep", scope) && !has("run_code", scope);
    const text = ({ scope }) => (applies(scope) ? EXCEPTION : "");
    if (order !== undefined) systemPrompt.section({ name: "surefind", order: order + 1, text });
  });

  return (exec, text, stamps) => answers.set(exec.arguments, { text, stamps });
}

// The definition that stands in for a built-in grep or glob, and hands back what it cannot answer.

import {
  apply as applyBuiltins,
  formatGrepMatches,
  parseGlobArgs,
  parseGrepArgs,
  previewLine,
  trySaveFormattedResult,
} from "@deepseek-ai/dsh-tool-fs-search";
import { validateJsonSchemaValue } from "@deepseek-ai/dsh-tools";

const PARSERS = { grep: parseGrepArgs, glob: parseGlobArgs };
const UNSAVED = "The complete result could not be saved;";
const INCOMPLETE = {
  type: "string",
  description: "Present only when there may be more results; says why.",
};
// The share of a call's time after which the built-in gets what is left.
const GIVE_UP_AT = 0.8;

// How a built-in would render a value and its card at other caps. dsh has no function for that,
// so its plugin is run against a context that only collects the definitions.
function outputAt(caps, name) {
  const outputs = {};
  const ignore = () => {};
  const tools = { register: (tool) => Object.assign(outputs, { [tool.name]: tool.output }) };
  const systemPrompt = { section: ignore, getSectionOrder: ignore };
  applyBuiltins({ tools, systemPrompt, on: ignore }, caps).catch(ignore);
  return outputs[name];
}

export function searchTool({ ctx, log, ask, answered }, builtin, declared, builtinCaps, ownCaps) {
  const { name, parameters } = builtin;
  const caps = { ...builtinCaps, ...ownCaps };
  const output = (Object.keys(ownCaps).length > 0 && outputAt(caps, name)) || builtin.output;
  // The host renders from the value alone, which has no room for marks or the true total. It
  // passes the same arguments object to every step of a call, so that is the key to the rest.
  const presentations = new WeakMap();

  async function askChild(args, exec) {
    const params = { name, arguments: args, caps, whole: exec.parent !== undefined };
    const overdue = new AbortController();
    const giveUp = () => overdue.abort(new Error("the child did not answer in time"));
    const timer = setTimeout(giveUp, caps.timeoutMs * GIVE_UP_AT);
    try {
      return await ask(params, exec, AbortSignal.any([exec.signal, overdue.signal]));
    } catch (error) {
      if (!exec.signal.aborted) log(`the built-in ${name} answers this call: ${error.message}`);
      return {};
    } finally {
      clearTimeout(timer);
    }
  }

  // Of the other arguments, the built-in can only ignore case, so a note names the rest.
  async function askBuiltin(args, exec, advice) {
    const given = Object.entries(args).filter(([, value]) => value);
    const own = Object.fromEntries(given.filter(([key]) => key in parameters.properties));
    const foldsCase = name === "grep" && String(args.ignoreCase) === "true";
    if (foldsCase) own.pattern = `(?i)${own.pattern}`;
    const value = await builtin.execute(own, exec).catch((error) => {
      if (advice) error.message += `\n${advice}`;
      throw error;
    });
    const isLost = (key) => !(key in own || (key === "ignoreCase" && foldsCase));
    const lost = given.map(([key]) => key).filter(isLost);
    const note = lost.length > 0 && [`(Not applied: ${lost.join(", ")}.)`, advice ?? []].flat();
    return { value: note ? { ...value, incomplete: note.join("\n") } : value };
  }

  // A whole value as the built-in shows it. That saves a spill file only when it is not shadowed.
  function asBuiltin(args, value) {
    const text = [output.render(args, value)[0].text, value.incomplete ?? []].flat().join("\n\n");
    const cap = value.paths ? caps.globMaxResults : caps.grepMaxMatches;
    if ((value.paths ?? value.matches).length <= cap) return { text };
    if (value.paths) {
      const kind = value.incomplete ? "All that was found is" : "Full sorted result";
      return { text, spill: { start: value.paths.join("\n"), label: `${kind} stored at` } };
    }
    const clip = (match) => ({ ...match, line: previewLine(match.line, caps.grepMaxLineBytes) });
    const rows = formatGrepMatches(value.matches.map(clip));
    const start = `Found ${value.matches.length} matches\n\n${rows}`;
    return { text, spill: { start, label: "Full grep result stored at" } };
  }

  // The text comes with the note for a result that was not saved, which a saved one replaces.
  async function saving({ text, spill, output: rows = [] }, exec) {
    const note = spill ? text.lastIndexOf(UNSAVED) : -1;
    if (note < 0) return text;
    // A grep's rows come apart, as bytes, and start and end with a line feed.
    const middle = Buffer.concat(rows.splice(0)).toString();
    const parts = [spill.start, middle, spill.end].filter(Boolean);
    const content = parts.join("\n").replace(/\n$/, "");
    const saved = await trySaveFormattedResult(ctx, exec, `${name}-results.txt`, content);
    if (!saved) return text;
    const rest = text.slice(text.indexOf(")", note));
    return `${text.slice(0, note)}${spill.label}: ${saved.locator}. ${saved.retrievalHint}${rest}`;
  }

  return {
    ...builtin,
    description: `${builtin.description} ${declared.description}`,
    parameters: {
      ...parameters,
      properties: { ...declared.parameters.properties, ...parameters.properties },
    },
    timeoutMs: caps.timeoutMs,
    isConcurrencySafe: () => true,
    async execute(args, exec) {
      // A bad pattern or path gets dsh's own error, from these two checks of its own.
      const basics = { ...(args?.path && { path: args.path }) };
      if (args?.pattern !== undefined) basics.pattern = args.pattern;
      if (name === "glob" && Array.isArray(basics.pattern)) basics.pattern = basics.pattern.join();
      if (validateJsonSchemaValue(parameters, basics, "").length > 0) {
        return builtin.execute(basics, exec);
      }
      PARSERS[name](basics);
      let reply = await askChild(args, exec);
      if (reply.refusal) throw new Error(reply.refusal);
      if (!reply.value) reply = await askBuiltin(args, exec, reply.advice);
      if (exec.parent === undefined) {
        const text = await saving(reply.text ? reply : asBuiltin(args, reply.value), exec);
        presentations.set(args, { text, total: reply.total });
        answered(exec, text, reply.stamps);
      }
      return reply.value;
    },
    output: {
      schema: {
        ...output.schema,
        properties: { ...output.schema.properties, incomplete: INCOMPLETE },
      },
      render(args, value) {
        const text = presentations.get(args)?.text;
        return text === undefined ? output.render(args, value) : [{ type: "text", text }];
      },
      // The last step. If a hook then replaces the value, the built-in renders the new one.
      presentationMeta(args, value) {
        const card = output.presentationMeta(args, value);
        const total = presentations.get(args)?.total ?? card.total;
        presentations.delete(args);
        return { ...card, total, truncated: card.truncated || card.total < total };
      },
    },
  };
}

// The definition that stands in for a built-in grep or glob, and hands back what it cannot answer.

import {
  formatGrepMatches,
  parseGlobArgs,
  parseGrepArgs,
  previewLine,
  trySaveFormattedResult,
} from "@deepseek-ai/dsh-tool-fs-search";
import { validateJsonSchemaValue } from "@deepseek-ai/dsh-tools";

const PARSERS = { grep: parseGrepArgs, glob: parseGlobArgs };
const UNSAVED = "The complete result could not be saved;";
// The share of a call's time after which the built-in gets what is left.
const GIVE_UP_AT = 0.8;

export function searchTool({ ctx, child, log, directoryOf }, builtin, shadow, caps) {
  const { name, output } = builtin;
  const properties = { ...builtin.parameters.properties, ...shadow.additions };
  // The host renders from the value alone, which has no room for marks or the true total. It
  // passes the same arguments object to every step of a call, so that is the key to the rest.
  const presentations = new WeakMap();

  async function ask(query, exec) {
    const params = {
      ...query,
      caps,
      cwd: directoryOf(exec.agent),
      agent: exec.agent.id,
      rawSpill: true,
      whole: exec.parent !== undefined,
    };
    const overdue = new AbortController();
    const giveUp = () => overdue.abort(new Error("the child did not answer in time"));
    const timer = setTimeout(giveUp, caps.timeoutMs * GIVE_UP_AT);
    try {
      const signal = AbortSignal.any([exec.signal, overdue.signal]);
      return await child.request(`dsh/${name}`, params, signal);
    } catch (error) {
      if (!exec.signal.aborted) log(`the built-in ${name} answers this call: ${error.message}`);
      return {};
    } finally {
      clearTimeout(timer);
    }
  }

  // The built-in saves its complete result only when it is not shadowed, so that is done here.
  async function askBuiltin(args, exec, advice) {
    const value = await builtin.execute(args, exec).catch((error) => {
      if (advice) error.message += `\n${advice}`;
      throw error;
    });
    const [{ text }] = output.render(args, value);
    const meta = output.presentationMeta(args, value);
    if (exec.parent !== undefined || !meta.truncated) return { value, text, meta };
    if (value.paths) {
      const spill = { content: value.paths.join("\n"), label: "Full sorted result stored at" };
      return { value, text, meta, spill };
    }
    const clip = (match) => ({ ...match, line: previewLine(match.line, caps.grepMaxLineBytes) });
    const content = `Found ${meta.total} matches\n\n${formatGrepMatches(value.matches.map(clip))}`;
    return { value, text, meta, spill: { content, label: "Full grep result stored at" } };
  }

  // Of the added arguments, the built-in can only ignore case, so its text names the others.
  async function askBuiltinWith(args, { ignoreCase, ...others }, exec, advice) {
    const pattern = ignoreCase ? `(?i)${args.pattern}` : args.pattern;
    const reply = await askBuiltin({ ...args, pattern }, exec, advice);
    const lost = Object.keys(others).join(", ");
    if (lost) reply.text += `\n\n(Not applied: ${lost}.)${advice ? `\n${advice}` : ""}`;
    return reply;
  }

  // The text comes with the note for a result that was not saved, which a saved one replaces.
  async function saving(text, { content, label }, exec) {
    const note = text.lastIndexOf(UNSAVED);
    const saved =
      note >= 0 && (await trySaveFormattedResult(ctx, exec, `${name}-results.txt`, content));
    if (!saved) return text;
    const rest = text.slice(text.indexOf(")", note));
    return `${text.slice(0, note)}${label}: ${saved.locator}. ${saved.retrievalHint}${rest}`;
  }

  return {
    ...builtin,
    description: `${builtin.description} ${shadow.description}`,
    parameters: { ...builtin.parameters, properties },
    timeoutMs: caps.timeoutMs,
    isConcurrencySafe: () => true,
    async execute(args, exec) {
      // Bad arguments get dsh's own errors, from these two checks of its own.
      if (validateJsonSchemaValue(builtin.parameters, args, "").length > 0) {
        return builtin.execute(args, exec);
      }
      const given = Object.keys(shadow.additions).filter((key) => (args[key] ?? "") !== "");
      const additions = Object.fromEntries(given.map((key) => [key, args[key]]));
      const faults = validateJsonSchemaValue({ type: "object", properties }, additions, "");
      if (faults.length > 0) throw new Error(`invalid arguments: ${faults.join("; ")}`);
      const reply = await ask({ ...PARSERS[name](args), additions }, exec);
      const { value, text, meta, spill } = reply.value
        ? reply
        : await askBuiltinWith(args, additions, exec, reply.advice);
      // A grep's rows come apart from their header, and end in a line feed that the file lacks.
      if (reply.output) {
        const bytes = Buffer.concat([Buffer.from(spill.content), ...reply.output.splice(0)]);
        spill.content = bytes.subarray(0, -1).toString() + spill.end;
      }
      presentations.set(args, { text: spill ? await saving(text, spill, exec) : text, meta });
      return value;
    },
    output: {
      schema: { ...output.schema, properties: { ...output.schema.properties, ...shadow.value } },
      render(args, value) {
        const text = presentations.get(args)?.text;
        return text === undefined ? output.render(args, value) : [{ type: "text", text }];
      },
      // The last step. If a hook then replaces the value, the built-in renders the new one.
      presentationMeta(args, value) {
        const meta = presentations.get(args)?.meta;
        presentations.delete(args);
        return meta ?? output.presentationMeta(args, value);
      },
    },
  };
}

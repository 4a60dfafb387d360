// The definition of a tool that dsh has no built-in for.

export function addedTool({ ctx, child, log, directoryOf }, name, declared) {
  const { description, parameters, offeredWith } = declared;
  return {
    name,
    description,
    parameters,
    isConcurrencySafe: () => true,
    output: {
      schema: { type: "object", properties: { text: { type: "string" } }, required: ["text"] },
      render: (_args, { text }) => [{ type: "text", text }],
    },
    async execute(args, exec) {
      if (exec.agent) await ctx.get("workingDirectory")?.ensure(exec.agent, exec.signal);
      const cwd = exec.agent ? directoryOf(exec.agent) : process.cwd();
      const params = { name, cwd, arguments: args };
      return child.request("dsh/tool", params, exec.signal).catch((error) => {
        if (error.code || exec.signal.aborted) throw error;
        log(`${name} failed: ${error.message}`);
        const advice = `${name} is unavailable, so nothing was searched; use ${offeredWith}`;
        throw new Error(`${advice} (${error.message})`);
      });
    },
  };
}

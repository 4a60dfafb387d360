// The definition of a tool that dsh has no built-in for.

export function addedTool({ ctx, log, ask, answered }, name, declared) {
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
      const reply = await ask({ name, arguments: args }, exec).catch((error) => {
        if (error.code || exec.signal.aborted) throw error;
        log(`${name} failed: ${error.message}`);
        const advice = `${name} is unavailable, so nothing was searched; use ${offeredWith}`;
        throw new Error(`${advice} (${error.message})`);
      });
      if (reply.refusal) throw new Error(reply.refusal);
      answered(exec, reply.value.text, reply.stamps);
      return reply.value;
    },
  };
}

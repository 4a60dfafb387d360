// A plugin that lets tests see and steer what happens inside dsh.

import { appendFileSync } from "node:fs";

export const name = "probe";
export const inject = ["subprocess", "tools"];

export function apply(ctx, { journal }) {
  const note = (entry) => appendFileSync(journal, `${JSON.stringify(entry)}\n`);

  const service = Object.getPrototypeOf(ctx.subprocess);
  const spawn = service.spawn;
  service.spawn = function (spec) {
    note({ spawn: spec.argv });
    return spawn.call(this, spec);
  };

  const starts = new WeakMap();
  ctx.on("tools/pre-execute", (exec, next) => {
    starts.set(exec, performance.now());
    return next();
  });
  ctx.on("tools/result", (exec) => {
    note({ call: exec.callId, start: starts.get(exec), end: performance.now() });
  });

  // What is to happen to the next grep.
  const armed = {};
  const take = (exec, key) => {
    const value = exec.name === "grep" && armed[key];
    if (value) delete armed[key];
    return value;
  };
  ctx.on("tools/execute", (exec, next) => {
    const delay = take(exec, "cancelAfterMs");
    if (delay) setTimeout(() => exec.agent.cancel({ kind: "user" }), delay);
    return next();
  });
  ctx.on("tools/post-execute", (exec, _result, next) => {
    const value = take(exec, "replaceValue");
    return value ? { kind: "accept", value } : next();
  });

  let lift;
  const actions = {
    restrict: (agent, filter) => {
      lift = agent.ctx.tools.restrict(filter);
    },
    lift: () => lift(),
    guard: (agent, pattern) =>
      agent.ctx.tools.guard(({ name, arguments: { file_path } }) =>
        name === "read" && new RegExp(pattern).test(file_path) ? "it is private" : undefined,
      ),
    arm: (_agent, value) => Object.assign(armed, value),
    preset: (agent, id) => ctx.get("agentPresets").recompose(agent.ctx, id),
  };
  ctx.tools.register({
    name: "probe",
    description: "Acts on the calling agent.",
    parameters: { type: "object", properties: {} },
    output: { schema: { type: "string" }, render: (_args, text) => [{ type: "text", text }] },
    async execute({ action, value }, { agent }) {
      await actions[action](agent, value);
      return "done";
    },
  });
}

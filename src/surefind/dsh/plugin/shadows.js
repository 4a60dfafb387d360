// Keeps each agent's grep and glob shadowed for exactly as long as dsh would show it the built-in.

import { bindScopeParent, scopeChainOf, scopeOf, scopeParentOf } from "@deepseek-ai/dsh-scope";
import * as builtinPlugin from "@deepseek-ai/dsh-tool-fs-search";

// `makeShadow(name, builtin, config, agent)` gives a definition, or undefined to leave it alone.
// `companions` lists, for each built-in, the added tools that an agent must not have without it.
export function keepShadows(ctx, companions, makeShadow) {
  const agents = new Map();
  let changing = false;

  // The config of the row that gave an agent its built-ins: its preset's, or the global one.
  function builtinConfig(agent) {
    const rows = [...(ctx.registry.get(builtinPlugin)?.fibers ?? [])];
    for (const scope of [...scopeChainOf(agent), undefined]) {
      const row = rows.find((fiber) => scopeOf(fiber.ctx) === scope);
      if (row) return row.config;
    }
  }

  function update(agent, { heir, slots }) {
    // Holds an effect on the agent until what it was made for changes.
    const hold = (name, basis, make) => {
      if (slots.get(name)?.basis === basis) return;
      slots.get(name)?.dispose?.();
      slots.set(name, { basis, dispose: basis && make() });
    };
    for (const name of ["grep", "glob"]) {
      // Restrictions never bind an agent's own tools, but do bind a scope that inherits them.
      const builtin = ctx.tools.get(name, heir) && ctx.tools.get(name, scopeParentOf(agent));
      hold(name, builtin, () => {
        const config = ctx.tools.get(name, agent) === builtin && builtinConfig(agent);
        const shadow = config && makeShadow(name, builtin, config, agent);
        return shadow ? agent.ctx.tools.register(shadow) : undefined;
      });
      const deny = companions[name];
      const isDenied = deny.length > 0 && !ctx.tools.get(name, agent);
      hold(`without ${name}`, isDenied || undefined, () => agent.ctx.tools.restrict({ deny }));
    }
  }

  function updateAll() {
    if (changing) return;
    changing = true;
    try {
      for (const [agent, state] of agents) update(agent, state);
    } finally {
      changing = false;
    }
  }

  function add(agent) {
    const heir = {};
    bindScopeParent(heir, agent);
    agents.set(agent, { heir, slots: new Map() });
    updateAll();
  }

  ctx.on("agent/created", ({ agent }) => add(agent));
  ctx.on("agent/disposed", ({ agent }) => void agents.delete(agent));
  ctx.on("tools/change", updateAll);
  for (const agent of ctx.agents.list()) add(agent);
  ctx.effect(() => () => {
    changing = true;
    for (const { slots } of agents.values()) for (const slot of slots.values()) slot.dispose?.();
  });
}

import { randomUUID } from "node:crypto";
import { finishTurn } from "../agent/agent.js";
import { NO_USAGE } from "../core/event.js";
import type { Feature } from "../core/feature.js";
import type { ToolSet } from "../core/permission.js";
import type { Tool, ToolResult } from "../core/tool.js";
import type { Turn } from "../core/turn.js";
import { createDispatcher } from "../dispatch/dispatcher.js";
import { shareRules } from "../dispatch/gate/rules.js";
import { createHooks } from "../dispatch/hooks.js";
import { createRegistry, findMisnamed } from "../dispatch/registry.js";
import { createHost, type Host } from "../host/host.js";
import { providerKeyNames } from "../models/backends.js";
import { loadSettings } from "../settings/load.js";
import type { Settings } from "../settings/settings.js";
import { redacting } from "./events.js";
import { FEATURES } from "./features/index.js";
import type { CallOptions, Runtime, RuntimeOptions } from "./types.js";

export async function openRuntime(options: RuntimeOptions = {}): Promise<Runtime> {
  return assemble(options, await loadSettings(options));
}

async function assemble(options: RuntimeOptions, settings: Settings, parent?: Runtime): Promise<Runtime> {
  const features: Feature[] = [];
  // Asked several times a round, and `flatMap` takes several times as long.
  const allTools = (): Tool[] => ([] as Tool[]).concat(...features.map((feature) => feature.tools ?? []));
  const registry = createRegistry(allTools, () => runtime.toolSet);
  const host = createHost(settings, {
    mode: () => parent?.host.mode() ?? runtime.mode,
    sharedRules: shareRules(settings.rules, allTools),
    withheld: providerKeyNames(settings),
  });
  const hooks = createHooks(host, features);
  const dispatcher = createDispatcher(host, registry, hooks, (emit) => runtime.ready(emit));

  function beginTurn({
    emit = () => {},
    signal = new AbortController().signal,
    ...facts
  }: Parameters<Runtime["beginTurn"]>[0]): Turn {
    host.secrets.refresh();
    const turn: Turn = {
      id: randomUUID(),
      ...facts,
      title: host.secrets.redact(facts.title),
      signal,
      emit: redacting(host.secrets, (event) => {
        for (const feature of features) feature.observe?.(event, turn);
        emit(event);
      }),
    };
    return turn;
  }

  async function call(
    name: string,
    args: unknown,
    { ask = options.onAsk, ...listeners }: CallOptions = {},
  ): Promise<ToolResult> {
    const turn = beginTurn({ session: `calls in ${settings.cwd}`, title: name, ask, ...listeners });
    const result = await dispatcher.call({ id: turn.id, name, arguments: args }, turn);
    await finishTurn(features, turn, { type: "turn_end", answer: result.text, stop_reason: "done", usage: NO_USAGE });
    return result;
  }

  const runtime: Runtime = {
    options,
    host,
    registry,
    dispatcher,
    features,
    mode: settings.agent.permission,
    toolSet: parent?.toolSet ?? settings.agent.tools,
    beginTurn,
    call,
    ready: async (emit) => void (await Promise.all(features.map((feature) => feature.ready?.(emit)))),
    openAnother: (other) => assemble(options, other, runtime),
    async close() {
      await Promise.allSettled(features.map((feature) => feature.close?.()));
      await host.close();
    },
  };

  try {
    if (!parent && !settings.toolsPinned) runtime.toolSet = (await rememberedToolSet(host)) ?? runtime.toolSet;
    features.push({ afterTurn: hooks.turnEnd });
    for (const make of FEATURES) features.push(await make(runtime));
    if (!parent) settings.warnings.push(...findMisnamed([...settings.rules, ...settings.hooks], allTools()));
    return runtime;
  } catch (error) {
    await runtime.close();
    throw error;
  }
}

/** The last choice made with `/tools`. A store that cannot open is reported by whatever needs it next. */
function rememberedToolSet({ store }: Host): Promise<ToolSet | undefined> {
  return store
    .records<ToolSet>("preference")
    .get("user", "tools")
    .catch(() => undefined);
}

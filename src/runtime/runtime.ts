import { randomUUID } from "node:crypto";
import { finishTurn } from "../agent/agent.js";
import { limitCost } from "../agent/budget.js";
import type { Notice, PermissionMode, Tool, ToolResult, ToolSet, Turn, UserCommand } from "../core/index.js";
import { lazy, NO_USAGE, race, stricter, warning } from "../core/index.js";
import { createDispatcher } from "../dispatch/dispatcher.js";
import { createGate } from "../dispatch/gate/gate.js";
import { createGrants, type Grant } from "../dispatch/gate/grants.js";
import { shareRules } from "../dispatch/gate/subjects.js";
import { createMemo } from "../dispatch/memo.js";
import { createRegistry, findMisnamed } from "../dispatch/registry.js";
import type { CallOptions, FeatureContext, FeatureParts, Lifecycle, RuntimeOptions } from "../features/feature.js";
import { createHost, type Host } from "../host/host.js";
import { backendKeyNames } from "../models/backends.js";
import { frozen } from "../settings/load.js";
import type { Settings } from "../settings/settings.js";
import { redacting } from "./events.js";
import { allFeatures, loadSettings } from "./features.js";

/** One workspace's features behind the pipeline: what every frontend is built on. Only the user's two choices change. */
export interface Runtime extends FeatureContext, Lifecycle {
  readonly mode: PermissionMode;
  setToolSet(toolSet: ToolSet): void;
  /** Gets what `notify` is given, until the function that this gives is called. */
  onNotice(listener: (notice: Notice) => void): () => void;
  commands(): UserCommand[];
  /** What the user has approved for longer than one call, hosts apart. */
  approvals(): Promise<Grant[]>;
  /** The warnings that no event stream has carried yet. */
  takeWarnings(): Notice[];
  /** Has `close` run when the runtime closes. The function that it gives takes that back. */
  onClose(close: () => Promise<void>): () => void;
  /** The new runtime is never less strict than `maxMode`. */
  fork(settings: Settings, narrower?: { maxMode?: PermissionMode; toolSet?: ToolSet }): Promise<Runtime>;
}

export async function openRuntime(options: RuntimeOptions = {}): Promise<Runtime> {
  const warnings = new Set<string>();
  return build(options, await loadSettings(options, (text) => warnings.add(text)), warnings);
}

interface Parent {
  toolSet: ToolSet;
  mode(): PermissionMode;
}

async function build(
  options: RuntimeOptions,
  settings: Settings,
  warnings: Set<string>,
  parent?: Parent,
): Promise<Runtime> {
  const features: FeatureParts[] = [];
  const listeners = new Set<(notice: Notice) => void>();
  const unheard = new Set<Notice>();
  const closers = new Set<() => Promise<void>>();
  let mode = settings.agent.permission;
  let { workMode } = settings;
  let toolSet = parent?.toolSet ?? settings.agent.tools;

  // Asked several times a round, and `flatMap` takes several times as long.
  const allTools = (): Tool[] => ([] as Tool[]).concat(...features.map((feature) => feature.tools ?? []));
  const registry = createRegistry(allTools, () => toolSet);
  const onWholeTools = settings.rules.flatMap((rule) => (rule.pattern ? [] : { ...rule, pattern: "*" }));
  const wholeRules = shareRules(onWholeTools, allTools);
  const host = createHost(settings, {
    mode: parent?.mode ?? (() => mode),
    sharedRules: shareRules(settings.rules, allTools),
    closesReading: () => wholeRules("read").length > 0,
    withheld: backendKeyNames(settings),
    notify: (notice) => runtime.notify(notice),
  });
  const grants = createGrants(host);
  const annotators: FeatureParts[] = [];
  const dispatcher = createDispatcher({
    host,
    registry,
    gate: createGate(host, registry, grants),
    memo: createMemo(),
    awaitTools: (turn) => runtime.start(turn.emit),
    annotate: (output, call) => textsOf(annotators, (each) => each.annotate?.(output, call).catch(() => undefined)),
  });
  const started = lazy(() => Promise.all(features.map((feature) => feature.start?.())));

  const runtime: Runtime = Object.freeze({
    cwd: settings.cwd,
    options,
    host,
    registry,
    dispatcher,
    features,
    get mode() {
      return host.mode();
    },
    get toolSet() {
      return toolSet;
    },
    get workMode() {
      return workMode;
    },
    setMode(chosen) {
      mode = chosen;
      if (chosen !== "plan") workMode = chosen;
    },
    setToolSet(chosen) {
      toolSet = chosen;
    },
    commands: () => features.flatMap(({ commands = [] }) => commands),
    approvals: grants.list,
    kinds: lazy(async () => (await Promise.all(features.map((feature) => feature.kinds?.() ?? []))).flat()),
    instructions: (reader) =>
      textsOf(features, ({ instructions }) =>
        typeof instructions === "function" ? instructions(reader) : instructions,
      ),
    warn: (text) => void warnings.add(text),
    notify(given) {
      const notice = host.secrets.redactDeep(given);
      for (const listener of listeners) listener(notice);
      if (listeners.size === 0) unheard.add(notice);
      return () => void unheard.delete(notice);
    },
    onNotice(listener) {
      listeners.add(listener);
      return () => void listeners.delete(listener);
    },
    takeWarnings() {
      const notices = [...[...warnings].map((text) => warning(host.secrets.redact(text))), ...unheard];
      warnings.clear();
      unheard.clear();
      return notices;
    },
    beginTurn: (facts) => beginTurn(runtime, facts),
    call: (name, args, more) => callAlone(runtime, name, args, more),
    fork: (other, { maxMode = "danger-full-access", toolSet: set = toolSet } = {}) =>
      build(options, frozen(other), new Set(), { toolSet: set, mode: () => stricter(runtime.mode, maxMode) }),
    async start(emit) {
      await started();
      if (emit) for (const notice of runtime.takeWarnings()) emit(notice);
    },
    onClose(close) {
      closers.add(close);
      return () => void closers.delete(close);
    },
    async close() {
      await Promise.allSettled(
        [...closers, ...features.map((each) => async () => each.close?.())].map((close) => close()),
      );
      await host.close();
    },
  } satisfies Runtime);

  try {
    if (!parent && !settings.toolsPinned) toolSet = (await rememberedToolSet(host)) ?? toolSet;
    for await (const feature of allFeatures(runtime)) features.push(await feature(runtime));
    annotators.push(...features.filter(({ annotate }) => annotate));
    for (const feature of Object.freeze(features)) await feature.load?.();
    // A fork would only repeat what its parent has said.
    if (parent) warnings.clear();
    else for (const text of findMisnamed([...settings.rules, ...settings.hooks], allTools())) warnings.add(text);
    return runtime;
  } catch (error) {
    await runtime.close();
    throw error;
  }
}

async function textsOf(
  features: FeatureParts[],
  ask: (feature: FeatureParts) => Promise<string | undefined> | string | undefined,
): Promise<string[]> {
  return (await Promise.all(features.map(ask))).flatMap((text) => text || []);
}

function beginTurn({ host, features }: Runtime, given: Parameters<Runtime["beginTurn"]>[0]): Turn {
  const { emit = () => {}, signal = new AbortController().signal, ...facts } = given;
  host.secrets.refresh();
  const turn: Turn = {
    id: randomUUID(),
    ...facts,
    title: host.secrets.redact(facts.title),
    signal,
    emit: redacting(host.secrets, (event) => {
      for (const feature of features) feature.onEvent?.(event, turn);
      emit(event);
    }),
  };
  return turn;
}

async function callAlone(
  runtime: Runtime,
  name: string,
  args: unknown,
  options: CallOptions = {},
): Promise<ToolResult> {
  const { ask = runtime.options.onAsk, tool, skip, ...facts } = options;
  const { emit } = facts;
  const turn = runtime.beginTurn({ session: `calls in ${runtime.cwd}`, title: name, ask, ...facts });
  limitCost(turn, runtime.host.settings.agent.max_cost);
  const { cause, trace, lasting, shown, ...result } = await runtime.dispatcher.call(
    { id: turn.id, name, arguments: args },
    turn,
    {
      tool,
      skip,
    },
  );
  await finishTurn(runtime.features, turn, {
    type: "turn_end",
    answer: result.text,
    stop_reason: "done",
    usage: NO_USAGE,
  });
  if (emit) for (const notice of runtime.takeWarnings()) emit(notice);
  return result;
}

const PREFERENCE_WAIT_MS = 2000;

/** The last choice made with `/tools`. A store that cannot open is reported by whatever needs it next. */
async function rememberedToolSet({ store }: Host): Promise<ToolSet | undefined> {
  const reading = store.records<ToolSet>("preference").get("user", "tools");
  const chosen = await race(reading, { late: PREFERENCE_WAIT_MS }).catch(() => undefined);
  return chosen === "late" ? undefined : chosen;
}

/** Runs a feature's `/name` if the text starts with one. Any other text is a prompt as it stands. */
export async function interpret(runtime: Runtime, typed: string): ReturnType<UserCommand["run"]> {
  const [, name, input = ""] = /^\/(\S+)\s*(.*)/s.exec(typed) ?? [];
  const command = runtime.commands().find((each) => each.name.toLowerCase() === name?.toLowerCase());
  return command ? command.run(input) : { prompt: typed };
}

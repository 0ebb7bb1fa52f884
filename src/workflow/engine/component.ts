import { coerce, PermissionError, summarise, ToolError, warning } from "../../core/index.js";
import { memberOf, textOf } from "../../expr/values.js";
import type { Component, Scope } from "../definitions.js";
import { Parked } from "./errors.js";
import { withProgress } from "./progress.js";
import { deeper, type RunOptions, resultOf, startScope, type WorkflowResult } from "./run.js";
import { addedEnv } from "./scope.js";
import { remember, step } from "./steps.js";
import { withPackages } from "./venv.js";

const TEARDOWN_MS = 30_000;

const setups = new WeakMap<Component, Promise<void>>();

/** Runs a component by itself, as its tool does. */
export async function runComponent(
  component: Component,
  given: Record<string, unknown>,
  options: RunOptions,
): Promise<WorkflowResult> {
  return resultOf(await callComponent(component, given, startScope(options)));
}

/** Runs a component's resources in order, with the caller's memory. The output is the last that is not nil. */
export async function callComponent(
  definition: Component,
  given: Record<string, unknown>,
  caller: Scope,
): Promise<unknown> {
  const inputs = resolveInputs(definition, given);
  for (const [key, value] of Object.entries(inputs)) {
    for (const owner of [definition.name, caller.id]) remember(caller, "memory", `${owner}.${key}`, textOf(value));
  }
  const outputs = new Map<string, unknown>();
  const inner: Scope = { ...caller, depth: deeper(caller), outputs, component: { definition, inputs } };
  const scope = await withOwnPackages(definition, inner);
  await setUp(definition, scope);
  try {
    let last: unknown = { status: "component_no_resources" };
    for (const { id, body } of definition.plan) {
      scope.call.signal.throwIfAborted();
      const work = (): Promise<unknown> => step(scope, id, async (inner) => (await body(inner)) ?? null);
      // Inside a resource, the component is part of that resource's progress.
      outputs.set(id, await (caller.id ? work() : withProgress(id, caller, work)));
      last = outputs.get(id) ?? last;
    }
    return last;
  } finally {
    await tearDown(definition, scope);
  }
}

function resolveInputs(component: Component, given: Record<string, unknown>): Record<string, unknown> {
  const declared = component.inputs.map(({ name, type, required, default: fallback }) => {
    const value = memberOf(given, name) ?? fallback ?? null;
    if (value === null && required)
      throw new ToolError(`Component ${component.name} needs the input ${name}. Give it one.`);
    return [name, value === null ? null : coerce({ type }, value)];
  });
  return { ...given, ...Object.fromEntries(declared) };
}

/** Its commands may do without the packages, so a failure only warns. A python resource fails by itself. */
async function withOwnPackages({ name, setup }: Component, scope: Scope): Promise<Scope> {
  if (!setup?.pythonPackages?.length) return scope;
  return withPackages(scope).catch((error: Error) => {
    if (error instanceof PermissionError || error instanceof Parked || scope.call.signal.aborted) throw error;
    scope.call.emit(warning(`The packages of ${name} are not installed. ${error.message}`));
    return scope;
  });
}

/** Once for each loaded component. A setup that failed is tried again by the next call. */
async function setUp(component: Component, scope: Scope): Promise<void> {
  const setup =
    setups.get(component) ?? runCommands(component.setup?.commands, `The setup of ${component.name}`, scope);
  setups.set(component, setup);
  try {
    await setup;
  } catch (error) {
    setups.delete(component);
    throw error;
  }
}

/** Runs after a cancelled call too, and its own failure does not undo the call's result. */
async function tearDown({ name, teardown }: Component, scope: Scope): Promise<void> {
  for (const command of teardown?.commands ?? []) {
    const call = { ...scope.call, signal: AbortSignal.timeout(TEARDOWN_MS) };
    await runCommands([command], `The teardown of ${name}`, { ...scope, call }).catch((error: Error) =>
      call.emit(warning(error.message)),
    );
  }
}

async function runCommands(commands: string[] | undefined, title: string, scope: Scope): Promise<void> {
  for (const text of commands ?? []) {
    const { exitCode, stderr } = await scope.run.services.runCommand({ text, env: addedEnv(scope) }, scope.call);
    if (exitCode !== 0)
      throw new ToolError(`${title} failed: \`${text}\` exited with ${exitCode}. ${summarise(stderr, 500)}`.trim());
  }
}

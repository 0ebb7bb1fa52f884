import { didYouMean, ToolError } from "../../core/index.js";
import type { Resource } from "../definitions.js";

/** The roots and all that they require, each after its requirements. `onCycle` gets each cycle's members. */
export function inOrder(
  roots: Iterable<Resource>,
  resources: Map<string, Resource>,
  onCycle?: (cycle: Resource[]) => void,
): Resource[] {
  const done = new Set<Resource>();
  // The path to the resource in hand, with how many requirements of each are visited. Chains may be long.
  const visited = new Map<Resource, number>();
  for (const root of roots) {
    const path = [root];
    for (let last = path.at(-1); last; last = path.at(-1)) {
      const count = visited.get(last) ?? 0;
      const id = last.requires[count];
      visited.set(last, count + 1);
      if (id === undefined) {
        done.add(last);
        path.pop();
        continue;
      }
      const next = resources.get(id);
      if (!next || done.has(next)) continue;
      if (visited.has(next)) onCycle?.(path.slice(path.indexOf(next)));
      else path.push(next);
    }
  }
  return [...done];
}

/** Reports the unknown requirements and the cycles that the roots lead to. */
export function checkGraph(roots: Resource[], resources: Map<string, Resource>): void {
  const reached = inOrder(roots, resources, (cycle) => {
    const ids = [...cycle, cycle[0]].map((resource) => resource?.id).join(" → ");
    cycle.at(-1)?.field.at("requires").report("fatal", `These resources form a cycle: ${ids}. Remove one requirement.`);
  });
  for (const { requires, field } of reached) {
    for (const [index, id] of requires.entries()) {
      if (!resources.has(id)) field.at("requires", index).report("fatal", unknown("resource", id, resources));
    }
  }
}

export function unknown(noun: string, name: string, known: Map<string, unknown>): string {
  return `There is no ${noun} ${name}.${didYouMean(name, known.keys()) || " Add it, or correct the name."}`;
}

/** What a run calls by its name. It fails if there is no such thing. */
export function named<Value>(noun: string, name: string, known = new Map<string, Value>()): Value {
  const found = known.get(name);
  if (!found) throw new ToolError(unknown(noun, name, known));
  return found;
}

/** Reports the components or the agents that resources call and that do not exist. */
export function checkReferences(
  resources: Iterable<Resource>,
  noun: "component" | "agent",
  known: Map<string, unknown>,
): void {
  for (const { references } of resources) {
    for (const { to, field } of references) {
      const name = String(field.value);
      if (to === noun && !known.has(name)) field.report("error", unknown(noun, name, known));
    }
  }
}

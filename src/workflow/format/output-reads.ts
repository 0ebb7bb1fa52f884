// Which keys of each resource's output a workflow reads, as far as its text shows.

import { PREDICATE_FUNCTIONS } from "../../expr/builtins/predicates.js";
import { childrenOf, literalOf, type Node, type NodeOf } from "../../expr/tree.js";
import type { OutputReads, Resource } from "../definitions.js";

/** Calls that give their first argument, or some of its items. */
const PASSING = /^(default|first|last|take|reverse|sortBy|flatten|filter|find|findLast)$/;

/** Calls whose first argument is a list, besides those that take a predicate. */
const OF_LISTS = /^(len|first|last|take|reverse|flatten|concat|join|sort|uniq)$/;
/** In place of a key: the whole output is read as a list. */
export const AS_LIST = "[]";

/** For each name in reach, the resource whose output, or an item of it, the name stands for. */
type Origins = Map<string, string | undefined>;

export function findOutputReads(plan: Resource[]): OutputReads {
  const reads: OutputReads = new Map();
  /** What `get` finds: the resources, and the keys under which `set` has put an output. */
  const stored: Origins = new Map(plan.map(({ id }) => [id, id]));

  function readAsList(node: Node | undefined): void {
    const id = node?.type === "call" && /^(get|output)$/.test(node.name) && stored.get(literalOf(node.args[0]) ?? "");
    if (id) reads.set(id, (reads.get(id) ?? new Map()).set(AS_LIST, "read"));
  }

  /** Notes the reads under a node, and gives the resource that its value comes from. */
  function visit(node: Node, names: Origins, isCompared: boolean): string | undefined {
    const inner = (child: Node | undefined, compared = isCompared, known = names): string | undefined =>
      child && visit(child, known, compared);

    function read(id: string | undefined, key: Node | undefined, compared = isCompared): string | undefined {
      const name = literalOf(key);
      if (!id || name === undefined || /^\d+$/.test(name)) return id;
      const keys = reads.get(id) ?? new Map();
      if (compared || !keys.has(name)) reads.set(id, keys.set(name, compared ? "compared" : "read"));
      return undefined;
    }

    function call({ name, args: [first, second, ...rest] }: NodeOf<"call">): string | undefined {
      const [key, origin] = [literalOf(first), inner(first)];
      const isPredicate = Object.hasOwn(PREDICATE_FUNCTIONS, name);
      if (isPredicate || OF_LISTS.test(name)) readAsList(first);
      const given = isPredicate ? inner(second, name !== "map", new Map(names).set("#", origin)) : inner(second);
      for (const each of rest) inner(each);
      if (key !== undefined && name === "set" && given) stored.set(key, given);
      if (key !== undefined) return /^(get|output)$/.test(name) ? (stored.get(key) ?? names.get(key)) : undefined;
      if (name === "safe" || name === "get") return read(origin, second);
      return PASSING.test(name) ? origin : undefined;
    }

    switch (node.type) {
      case "name":
        return names.get(node.name);
      case "call":
        return call(node);
      case "member":
        inner(node.key);
        if (node.key.type === "unary" || (node.key.type === "literal" && /^\d+$/.test(String(node.key.value))))
          readAsList(node.target);
        if (node.target.type === "name" && node.target.name === "outputs") return literalOf(node.key);
        return read(inner(node.target), node.key);
      case "let":
        return inner(node.body, isCompared, new Map(names).set(node.name, inner(node.value)));
      case "if":
        inner(node.condition, true);
        return [inner(node.yes), inner(node.no)].find(Boolean);
      case "binary": {
        const compared = isCompared || !["??", "+"].includes(node.operator);
        const [left, right] = [inner(node.left, compared), inner(node.right, compared)];
        if (node.operator === "in") read(right, node.left, true);
        return node.operator === "??" ? left : undefined;
      }
      default:
        for (const child of childrenOf(node)) inner(child, isCompared || node.type === "unary");
        return undefined;
    }
  }

  for (const { expressions, itemSources } of plan) {
    const item = itemSources.map((tree) => visit(tree, new Map(), false)).find(Boolean);
    for (const tree of expressions) visit(tree, new Map([["item", item]]), false);
  }
  return reads;
}

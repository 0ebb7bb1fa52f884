import { didYouMean } from "../core/index.js";
import { Args, type ExprFunction } from "./args.js";
import { Budget } from "./budget.js";
import { callMethod } from "./builtins/dates.js";
import { BUILTINS } from "./builtins/index.js";
import { PREDICATE_FUNCTIONS, type Predicate, type PredicateFunction } from "./builtins/predicates.js";
import { ExprError, ValueError } from "./errors.js";
import { refuseLength, usualName } from "./habits.js";
import { applyBinary, applyUnary, slice } from "./operators.js";
import { parse } from "./parse.js";
import { literalOf, type Node, type NodeOf } from "./tree.js";
import { asBoolean, memberOf, textOf } from "./values.js";

const MAX_DEPTH = 500;
const MAX_NODES = 50_000;

/** The names that an expression may use. Variables and functions are apart, so one name can be both. */
export interface Vocabulary<Context> {
  variables: Record<string, (context: Context) => unknown>;
  /** These beat the builtins. A dotted name such as `item.index` is called as `item.index()`. */
  functions?: Record<string, ExprFunction<Context>>;
  /** The function that is called with a name that is not known. Without one, such a name is a fault. */
  lookUp?: string;
}

export interface Expression<Context> {
  tree: Node;
  run(context: Context): unknown;
}

/** The state of one evaluation. `at` follows the operation in hand, for an error to point to. */
interface Frame<Context> {
  context: Context;
  budget: Budget;
  locals: unknown[];
  at: number;
}

type Step<Context> = (frame: Frame<Context>) => unknown;

/** Faults of syntax and unknown names are thrown here; faults of type and size by `run`. All are ExprErrors. */
export function compile<Context>(source: string, vocabulary: Vocabulary<Context>): Expression<Context> {
  const tree = parse(source);
  const step = new Compiler(source, vocabulary).step(tree);
  function run(context: Context): unknown {
    const frame: Frame<Context> = { context, budget: new Budget(), locals: [], at: 0 };
    try {
      const value = step(frame);
      frame.budget.spendOnWhole(value);
      return value;
    } catch (error) {
      throw error instanceof ValueError ? new ExprError(error.message, source, frame.at) : error;
    }
  }
  return { tree, run };
}

/** Runs an expression once, over plain data. To run one many times, compile it. */
export function evaluate(
  source: string,
  values: Record<string, unknown> = {},
  functions: Record<string, ExprFunction> = {},
): unknown {
  const variables = Object.fromEntries(Object.entries(values).map(([name, value]) => [name, () => value]));
  return compile(source, { variables, functions }).run(undefined);
}

function own<Value>(table: Record<string, Value> | undefined, name: string): Value | undefined {
  return table && Object.hasOwn(table, name) ? table[name] : undefined;
}

class Compiler<Context> {
  /** The names bound around the node in hand. A name's place here is its place in a frame's locals. */
  private readonly locals: string[] = [];
  private depth = 0;
  private nodes = 0;

  constructor(
    private readonly source: string,
    private readonly vocabulary: Vocabulary<Context>,
  ) {}

  step(node: Node): Step<Context> {
    if (++this.depth > MAX_DEPTH)
      this.fail(`The expression is too long: a chain may have ${MAX_DEPTH} operations.`, node);
    if (++this.nodes > MAX_NODES) this.fail(`The expression is too long: it may have ${MAX_NODES} parts.`, node);
    const step = this.build(node);
    this.depth--;
    return step;
  }

  private build(node: Node): Step<Context> {
    switch (node.type) {
      case "literal":
        return () => node.value;
      case "name":
        return this.name(node);
      case "array":
        return this.operation(node, node.items, (items) => items);
      case "map":
        return this.map(node);
      case "unary":
        return this.operation(node, [node.operand], ([value]) => applyUnary(node.operator, value));
      case "binary":
        return this.binary(node);
      case "if": {
        const [holds, yes, no] = [this.condition(node.condition), this.step(node.yes), this.step(node.no)];
        return (frame) => (holds(frame) ? yes(frame) : no(frame));
      }
      case "let":
        return this.binding(node);
      case "sequence":
        return this.operation(node, [node.first, node.rest], ([, last]) => last);
      case "member":
        return this.access(node, [node.key], (target, [key]) => memberOf(target, refuseLength(target, key)));
      case "slice":
        return this.access(node, [node.from, node.to], (target, [from, to], budget) => slice(target, from, to, budget));
      case "call":
        return this.call(node);
      case "method":
        return this.method(node);
    }
  }

  /** Evaluates the operands in order, then applies the node's own work to their values. */
  private operation(
    { at }: Node,
    operands: Node[],
    apply: (values: unknown[], frame: Frame<Context>) => unknown,
  ): Step<Context> {
    const steps = operands.map((operand) => this.step(operand));
    return (frame) => {
      const values = steps.map((step) => step(frame));
      frame.at = at;
      return apply(values, frame) ?? null;
    };
  }

  private condition(node: Node): Step<Context> {
    return this.operation(node, [node], ([value]) => asBoolean(value));
  }

  private name(node: NodeOf<"name">): Step<Context> {
    const { variables } = this.vocabulary;
    const slot = this.locals.lastIndexOf(node.name);
    if (slot >= 0) return (frame) => frame.locals[slot] ?? null;
    const read = own(variables, node.name);
    if (read) return (frame) => read(frame.context) ?? null;
    if (node.name === "$env") {
      return ({ context }) => Object.fromEntries(Object.entries(variables).map(([name, get]) => [name, get(context)]));
    }
    if (node.name.startsWith("#")) return this.fail(`${node.name} has no meaning outside a predicate.`, node);
    if (this.vocabulary.lookUp) {
      // In place, so that whoever reads the tree sees what the name means.
      const args: Node[] = [{ type: "literal", value: node.name, at: node.at }];
      return this.call(Object.assign(node as Node, { type: "call", name: this.vocabulary.lookUp, args } as const));
    }
    const hint = didYouMean(node.name, [...this.locals, ...Object.keys(variables)]);
    const otherwise = own(this.vocabulary.functions, "get")
      ? ` For an input or an output, write get('${node.name}').`
      : "";
    return this.fail(`Unknown name ${node.name}.${hint || otherwise}`, node);
  }

  private map(node: NodeOf<"map">): Step<Context> {
    return this.operation(node, node.entries.flat(), (values, { budget }) => {
      const entries = node.entries.map((_, index) => {
        budget.spendOnWhole(values[2 * index]);
        return [textOf(values[2 * index]), values[2 * index + 1]];
      });
      // Unlike an assignment, this makes `__proto__` a key like any other.
      return Object.fromEntries(entries);
    });
  }

  private binary(node: NodeOf<"binary">): Step<Context> {
    const { operator } = node;
    if (operator === "??") {
      const [left, right] = [this.step(node.left), this.step(node.right)];
      return (frame) => left(frame) ?? right(frame);
    }
    if (operator === "&&" || operator === "||") {
      const [left, right] = [this.condition(node.left), this.condition(node.right)];
      return operator === "&&" ? (frame) => left(frame) && right(frame) : (frame) => left(frame) || right(frame);
    }
    return this.operation(node, [node.left, node.right], ([a, b], { budget }) => applyBinary(operator, a, b, budget));
  }

  private binding(node: NodeOf<"let">): Step<Context> {
    const value = this.step(node.value);
    const slot = this.locals.length;
    const body = this.withLocals([node.name], node.body);
    return (frame) => {
      frame.locals[slot] = value(frame);
      return body(frame);
    };
  }

  private withLocals(names: string[], node: Node): Step<Context> {
    this.locals.push(...names);
    const step = this.step(node);
    this.locals.length -= names.length;
    return step;
  }

  private access(
    node: NodeOf<"member" | "slice" | "method">,
    operands: Node[],
    apply: (target: unknown, values: unknown[], budget: Budget) => unknown,
  ): Step<Context> {
    return this.operation(node, [node.target, ...operands], ([target, ...values], { budget }) => {
      if (target !== null) return apply(target, values, budget);
      if (node.optional) return null;
      const part = node.type === "method" ? node.name : (node.type === "member" && literalOf(node.key)) || "a part";
      throw new ValueError(`Cannot read ${part} of nil. Write ?. where a value may be missing.`);
    });
  }

  private method(node: NodeOf<"method">): Step<Context> {
    const { target, name, args, at } = node;
    const dotted = target.type === "name" && !this.locals.includes(target.name) ? `${target.name}.${name}` : "";
    if (own(this.vocabulary.functions, dotted)) return this.call({ type: "call", name: dotted, args, at });
    return this.access(node, args, (value, values, budget) => callMethod(value, name, new Args(name, values, budget)));
  }

  private call(node: NodeOf<"call">): Step<Context> {
    const { name } = node;
    const { functions } = this.vocabulary;
    const plain = own(functions, name) ?? own(BUILTINS, name);
    if (plain) {
      const isBuiltIn = plain === own(BUILTINS, name);
      return this.operation(node, node.args, (values, frame) => {
        const args = new Args(name, values, frame.budget);
        const value = plain(args, frame.context);
        if (isBuiltIn) args.refuseExtra();
        return value;
      });
    }
    const iterate = own(PREDICATE_FUNCTIONS, name);
    if (iterate) return this.iteration(node, iterate);
    const known = Object.keys({ ...functions, ...BUILTINS, ...PREDICATE_FUNCTIONS });
    return this.fail(`Unknown function ${name}.${didYouMean(usualName(name) ?? name, known)}`, node);
  }

  /** A call whose second argument is a predicate. Left out, it is the item itself. */
  private iteration(node: NodeOf<"call">, iterate: PredicateFunction): Step<Context> {
    const slot = this.locals.length;
    const nodesBefore = this.nodes;
    const body = this.withLocals(["#", "#index", "#acc"], node.args[1] ?? { type: "name", name: "#", at: node.at });
    const cost = this.nodes - nodesBefore;
    const operands = node.args.map((arg, index): Node => (index === 1 ? { type: "literal", value: null, at: 0 } : arg));
    return this.operation(node, operands, (values, frame) => {
      const predicate: Predicate = (item, index, accumulator) => {
        frame.budget.spend(cost);
        frame.locals[slot] = item;
        frame.locals[slot + 1] = index;
        frame.locals[slot + 2] = accumulator;
        return body(frame);
      };
      const args = new Args(node.name, values, frame.budget);
      return iterate(args.list(0), predicate, args);
    });
  }

  private fail(reason: string, { at }: Node): never {
    throw new ExprError(reason, this.source, at);
  }
}

import { messageOf } from "../../core/index.js";
import { Budget } from "../../expr/budget.js";
import { matches } from "../../expr/pattern.js";
import { literalOf, type Node, nodesOf } from "../../expr/tree.js";
import type { Scope, WorkflowRequest } from "../definitions.js";
import type { Field } from "../format/field.js";
import type { ValidationsSpec } from "../format/schemas.js";
import { type Violation, WorkflowError } from "./errors.js";
import { compileCondition, compileText } from "./fields.js";
import { uploadedText } from "./lookup.js";
import { fieldOf, headerOf, matchesRoute } from "./request.js";
import { findViolations, rulesOf } from "./rules.js";
import type { Evaluate } from "./template.js";

export interface Validations {
  /** Whether the resource runs or is skipped. It throws if the request is refused. */
  admits: Evaluate<boolean>;
  skipsItem: Evaluate<boolean>;
  /** Present if a `check` or an `expr` reads the item. It throws if the item is refused. */
  checkItem?: Evaluate<void>;
}

interface Condition {
  holds: Evaluate<boolean>;
  text: string;
  isOfItem: boolean;
}

export function compileValidations(spec: ValidationsSpec, resource: Field): Validations {
  const field = resource.at("validations");
  const hasItems = resource.items("items").length > 0;
  const conditions = (key: string): Condition[] =>
    field.items(key).map((item) => {
      const { expressions } = item.findings;
      const [start, holds] = [expressions.length, compileCondition(item)];
      return { holds, text: String(item.value), isOfItem: hasItems && expressions.slice(start).some(readsItem) };
    });
  const [skips, checks, customs] = [conditions("skip"), conditions("check"), conditions("expr")];
  const errorMessage = compileText(field.at("error", "message"));
  const status = spec.error?.code ?? 400;
  checkPatterns(spec, field);

  /** The conditions on the request, or with `ofItem` those on the item in hand. */
  function check(scope: Scope, ofItem: boolean): void {
    const fails = ({ holds, isOfItem }: Condition): boolean => isOfItem === ofItem && !holds(scope);
    const place = ofItem && scope.item ? ` for item ${scope.item.index + 1} of ${scope.item.all.length}` : "";
    const failed = checks.find(fails);
    if (failed) {
      const [written, usual] = [errorMessage(scope), `A check of ${scope.id} failed${place}`];
      const failure = { status, code: "PREFLIGHT_FAILED", message: written || `${usual}.` } as const;
      throw new WorkflowError(written || `${usual}: ${failed.text}`, scope.id, failure);
    }
    const violations = ofItem ? [] : findViolations(spec, (name) => valuesOf(scope, name));
    refuse("Input validation failed", violations, scope);
    const unmet = customs.filter(fails);
    const breaches = unmet.map(({ text }) => ({ field: "", type: "custom", message: `${text} must be true${place}` }));
    refuse("Custom validation failed", breaches, scope);
  }

  function admits(scope: Scope): boolean {
    if (skips.some(({ holds, isOfItem }) => !isOfItem && holds(scope))) return false;
    if (!accepts(spec, scope.run.request)) return false;
    check(scope, false);
    return true;
  }
  const skipsItem = (scope: Scope): boolean => hasItems && skips.some(({ holds }) => holds(scope));
  const checkItem = (scope: Scope): void => (skipsItem(scope) ? undefined : check(scope, true));
  return {
    admits,
    skipsItem,
    checkItem: [...checks, ...customs].some(({ isOfItem }) => isOfItem) ? checkItem : undefined,
  };
}

function readsItem(tree: Node): boolean {
  return nodesOf(tree).some((node) => {
    if (node.type !== "call") return node.type === "name" && node.name === "item";
    const [name, source] = node.args.map(literalOf);
    return node.name === "item" || source === "item" || /^(item|current|prev|next|index)$/.test(name ?? "");
  });
}

/** Both the query's and the body's, since `get('n')` prefers one and `input.n` the other. Else what `get` finds next. */
function valuesOf(scope: Scope, name: string): unknown[] {
  const param = fieldOf(scope, "query", name);
  const other = fieldOf(scope, "body", name) ?? param ?? headerOf(scope, name) ?? uploadedText(scope, name);
  return [...new Set([param, other])].filter((value) => value !== null && value !== undefined);
}

export function accepts({ methods = [], routes = [] }: ValidationsSpec, request: WorkflowRequest | undefined): boolean {
  if (!request) return true;
  const hasMethod = methods.length === 0 || methods.some((method) => method.toUpperCase() === request.method);
  // A request with no path came from another agent or a tool call, not by a route.
  return (
    hasMethod && (routes.length === 0 || !request.path || routes.some((route) => matchesRoute(route, request.path)))
  );
}

function refuse(message: string, errors: Violation[], { id }: Scope): void {
  if (errors.length === 0) return;
  const told = `${message}: ${errors.map((error) => error.message).join("; ")}.`;
  throw new WorkflowError(told, id, { status: 400, code: "VALIDATION_ERROR", message, details: { errors } });
}

function checkPatterns(spec: ValidationsSpec, field: Field): void {
  for (const [name, { pattern }] of rulesOf(spec)) {
    try {
      if (pattern) matches("", pattern, new Budget());
    } catch (error) {
      field.report("fatal", `Correct the pattern for ${name}. ${messageOf(error)}`);
    }
  }
}

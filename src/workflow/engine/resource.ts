import type { Action, Resource } from "../definitions.js";
import type { Field } from "../format/field.js";
import type { ValidationsSpec } from "../format/schemas.js";
import { apiResponse } from "../kinds/api-response.js";
import { KINDS } from "../kinds/index.js";
import type { Kind } from "../kinds/kind.js";
import { compileAction } from "./action.js";
import { compileStatement } from "./fields.js";
import { withOnError } from "./on-error.js";
import { withItems, withLoop } from "./repeat.js";
import type { Scope } from "./scope.js";
import { compileValidations } from "./validations.js";

const ACTIONS = KINDS.filter((kind) => kind !== apiResponse);

/** Compiles a resource that fits its schema. */
export function compileResource(field: Field): Resource {
  const spec = field.value as { actionId: string; requires?: string[]; validations?: ValidationsSpec };
  const { actionId: id, requires = [], validations } = spec;
  const admits = validations && compileValidations(validations, field.at("validations"));
  const body = withLoop(withItems(compilePass(field), field.at("items")), field.at("loop"));
  const guarded = withOnError(body, field.at("onError"));

  async function run(outer: Scope): Promise<unknown> {
    const scope = { ...outer, id, allowed: validations };
    return admits && !admits(scope) ? undefined : ((await guarded(scope)) ?? null);
  }
  return { id, requires, validations, field, ...field.findings, run, body: (scope) => body({ ...scope, id }) };
}

/** `before`, the action, `after` and the response: what `items` and `loop` repeat. */
function compilePass(field: Field): Action {
  const before = field.at("before").items().map(compileStep);
  const after = field.at("after").items().map(compileStep);
  const main = compileOneOf(ACTIONS, field);
  const response = compileOneOf([apiResponse], field);
  if (!main && !response && before.length + after.length === 0 && field.at("validations").value === null) {
    field.report("error", "This resource does nothing. Give it an action, an apiResponse, before or after.");
  }

  return async (scope) => {
    // A response that stands alone takes the action's place, before `after`, except while iterating.
    const action = main ?? (scope.item || scope.loop ? undefined : response);
    for (const step of before) await step(scope);
    const output = action ? await action(scope) : { status: "expressions_executed" };
    const later = main ? { ...scope, outputs: new Map(scope.outputs).set(scope.id, output) } : scope;
    for (const step of after) await step(later);
    return response && response !== action ? response(later) : output;
  };
}

function compileStep(field: Field): Action {
  if (typeof field.value === "string") return compileStatement(field);
  const action = compileOneOf(KINDS, field);
  if (!action) field.report("error", "This step does nothing. Write an expression, or one action such as exec.");
  return action ?? (() => null);
}

function compileOneOf(kinds: Kind[], field: Field): Action | undefined {
  const [kind, second] = kinds.filter(({ key }) => field.at(key).value !== null);
  if (!kind) return undefined;
  if (second)
    field
      .at(second.key)
      .report("fatal", `${kind.key} and ${second.key} are two actions. Move one to before, after or another resource.`);
  return compileAction(kind, field.at(kind.key));
}

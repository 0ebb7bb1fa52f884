import { nearest, ToolError } from "../../core/index.js";
import { isMap } from "../../expr/values.js";
import type { Action, Resource, Scope } from "../definitions.js";
import type { Field } from "../format/field.js";
import { RESOURCE, type ValidationsSpec } from "../format/schemas.js";
import type { Kind } from "../kinds/kind.js";
import { apiResponse } from "../kinds/responses.js";
import { compileAction } from "./action.js";
import { compileStatement } from "./fields.js";
import { withFailureAsData, withOnError } from "./on-error.js";
import { withItems, withLoop } from "./repeat.js";
import { step } from "./steps.js";
import { compileValidations } from "./validations.js";

/** Compiles a resource that fits its schema. */
export function compileResource(field: Field, kinds: Kind[]): Resource {
  const spec = field.value as { actionId: string; requires?: string[]; validations?: ValidationsSpec };
  const { actionId: id, requires = [], validations } = spec;
  const gate = validations && compileValidations(validations, field);
  const pass = compilePass(field, kinds);
  const [items, loop] = [withItems(field), withLoop(field.at("loop"))];
  const body = loop(items(pass));
  const guarded = withOnError(pass, field.at("onError"));
  const whole = loop(items((scope) => (gate?.skipsItem(scope) ? undefined : guarded(scope)), gate?.checkItem));

  async function run(outer: Scope): Promise<unknown> {
    const scope = { ...outer, id, allowed: validations };
    return gate && !gate.admits(scope) ? undefined : ((await whole(scope)) ?? null);
  }
  const actions = kinds.map(({ key }) => key).filter((key) => field.has(key));
  return { id, requires, actions, validations, field, ...field.findings, run, body: (scope) => body({ ...scope, id }) };
}

/** `before`, the action, `after` and the response: what `items` and `loop` repeat. */
function compilePass(field: Field, kinds: Kind[]): Action {
  const [before = [], after = []] = ["before", "after"].map((key) =>
    field.items(key).map((each, index) => compileStep(each, `${key}.${index}`, kinds)),
  );
  const response = compileOneOf([apiResponse], field);
  const actions = kinds.filter((kind) => kind !== apiResponse);
  let main = compileOneOf(actions, field) ?? compileUnknown(field, [...Object.keys(RESOURCE), apiResponse.key]);
  if (!main && !response && before.length + after.length === 0 && !field.has("validations"))
    main = failing(field, "This resource does nothing. Give it an action, an apiResponse, before or after.");
  main &&= withFailureAsData(main);
  // Beside other actions it is a step of its own, so that a resumed run need not repeat it.
  if (main && [...field.items("before"), ...field.items("after")].some(({ value }) => isMap(value)))
    main = asStep("action", main);

  return async (scope) => {
    // A response that stands alone takes the action's place, before `after`, except while iterating.
    const action = main ?? (scope.item || scope.loop ? undefined : response);
    for (const each of before) await each(scope);
    const output = action ? await action(scope) : { status: "expressions_executed" };
    const later = main ? { ...scope, outputs: new Map(scope.outputs).set(scope.id, output) } : scope;
    for (const each of after) await each(later);
    return response && response !== action ? response(later) : output;
  };
}

function asStep(name: string, action: Action): Action {
  return (scope) => step(scope, name, action);
}

function compileStep(field: Field, name: string, kinds: Kind[]): Action {
  if (typeof field.value === "string") return compileStatement(field);
  const action = compileOneOf(kinds, field) ?? compileUnknown(field, []);
  if (!action) return failing(field, "This step does nothing. Write an expression, or one action such as exec.");
  return asStep(name, (scope) => action({ ...scope, catches: undefined }));
}

function compileOneOf(kinds: Kind[], field: Field): Action | undefined {
  const [kind, second] = kinds.filter(({ key }) => field.has(key));
  if (!kind) return undefined;
  if (second) {
    const fault = `${kind.key} and ${second.key} are two actions. Move one to before, after or another resource.`;
    field.at(second.key).report("fatal", fault);
  }
  const { key, timeout } = kind;
  field.findings.kinds.push({ key, timeout, isUnwatched: kind.isUnwatched?.(field.at(key).value) });
  return compileAction(kind, field.at(key));
}

/** Where there is no action, a map under an unknown key was meant to be it. Going on without it would look like success. */
function compileUnknown(field: Field, known: string[]): Action | undefined {
  const isMeant = (key: string): boolean =>
    [...known, "metadata"].includes(key) || !!nearest(key, ["validations", "onError"]);
  const found = field.entries().find(([key, { value }]) => isMap(value) && !isMeant(key));
  return found && failing(found[1], `There is no kind ${found[0]}, so this step cannot be done.`);
}

function failing(field: Field, message: string): Action {
  field.report("error", message);
  return () => {
    throw new ToolError(message);
  };
}

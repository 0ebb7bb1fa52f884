import type { TLocalizedValidationError } from "typebox/error";
import { Check, Errors, type XStatic } from "typebox/schema";
import { Settings } from "typebox/system";
import { foldName, isRecord, nearest, type Schema } from "../../core/index.js";
import { isNumeric, memberOf, typeOf } from "../../expr/values.js";
import type { Field, Path } from "./field.js";
import { NO_EFFECT } from "./schemas.js";

const MAX_FAULTS = 200;

/** What other tools call a key, and the keys that they may mean here. */
const OTHER_WORDS: [RegExp, string[]][] = [
  [/^(body|json|payload|data|text|content)$/, ["data", "response", "body", "content", "prompt"]],
  [/^(max)?(attempts|retries|tries)$/, ["maxAttempts", "maxRetries"]],
  [/^(delay|wait|interval|backoff)$/, ["backoff", "retryDelay", "every"]],
  [/^(needs|dependson|dependencies)$/, ["requires"]],
  [/^(foreach|each|withitems)$/, ["items"]],
  [/^(parallel|parallelism|maxconcurrency)$/, ["concurrency"]],
  [/^(args|arguments|params|inputs?|parameters)$/, ["with", "params", "args"]],
  [/^(cwd|dir|directory|workdir)$/, ["workingDir"]],
  [/^(cmd|run|script|code)$/, ["command", "script"]],
  [/^(connection|database|db|auth)$/, ["connectionName"]],
  [/^(sql|statement)$/, ["query"]],
  [/^(schema|outputschema)$/, ["jsonSchema"]],
  [/^(status|code)$/, ["statusCode"]],
  [/^(https?|request|fetch)$/, ["httpClient"]],
  [/^(llm|prompt)$/, ["chat"]],
  [/^(shell|bash|sh|command|cmd|run)$/, ["exec"]],
  [/^(id|stepid)$/, ["actionId"]],
  [/^(steps|jobs|tasks|actions)$/, ["resources"]],
  [/^(target|output|result)$/, ["targetActionId"]],
  [/^(port)$/, ["portNum"]],
  [/^(host|bind)$/, ["hostIp"]],
];

/** Keys that need more than another name: a key that must be known beside them, and what to write. */
const OTHER_WAYS: [RegExp, beside: string, advice: string][] = [
  [/^(if|when|unless|condition)$/, "actionId", "To leave the resource out, write validations: { skip: [CONDITION] }."],
  [/^(retry|retries|maxretries)$/, "actionId", "Write onError: { action: retry, maxRetries: 3 }."],
  [/^(continueonerror|ignoreerrors)$/, "actionId", "Write onError: { action: continue }."],
  [/^timeout$/, "actionId", "Put it inside the action, as in exec: { command: …, timeout: 5s }."],
  [/^(params|query|queryparams)$/, "followRedirects", 'Put them in the url, as in "?page={{ page }}".'],
  [/^(schedule|cron|on|triggers?)$/, "resources", "To run it at set times, use `handloom schedule add`."],
];

/** The field's value if it fits the schema. Otherwise each misfit is reported at its line. */
export function check<const Shape extends object>(schema: Shape, field: Field): XStatic<Shape> | undefined {
  tidy(schema, field);
  if (Check(schema, field.value)) return field.value as XStatic<Shape>;
  for (const error of allErrors(schema, field.value)) {
    const keys = error.instancePath.split("/").slice(1);
    const at = keys.reduce((parent, key) => parent.at(Array.isArray(parent.value) ? Number(key) : key), field);
    for (const message of explain(error, at)) at.report("fatal", message);
  }
  return undefined;
}

/** Reads a file as kdeps does, in place: an empty key is absent, and a number or a flag where text belongs is text. */
function tidy(schema: Schema, field: Field): void {
  const holder = field.value;
  if (!isRecord(holder) && !Array.isArray(holder)) return;
  const { properties, additionalProperties, items } = schema;
  const children: [string | number, Field][] = Array.isArray(holder) ? [...field.items().entries()] : field.entries();
  for (const [key, child] of children) {
    const inner = typeof key === "number" ? items : (memberOf(properties, key) ?? additionalProperties);
    if (inner === undefined && properties && typeof key === "string") {
      child.report("warning", `Unknown key ${key} is ignored.${adviceFor(key, properties)}`);
    }
    if (!isRecord(inner)) continue;
    const { description } = inner;
    if (typeof description === "string" && description.startsWith(NO_EFFECT) && child.value)
      child.report("warning", `${field.path.at(-1)}.${key} has no effect: ${description.slice(NO_EFFECT.length)}`);
    const isScalar = isNumeric(child.value) || typeof child.value === "boolean";
    if (child.value === null && typeof key === "string") Reflect.deleteProperty(holder, key);
    else if (isScalar && inner.type === "string")
      Reflect.set(holder, key, child.source.spellingOf(child.path) ?? String(child.value));
    else tidy(inner, child);
  }
}

function adviceFor(key: string, properties: Record<string, Schema>): string {
  const [folded, known] = [foldName(key), Object.keys(properties)];
  const way = OTHER_WAYS.find(([words, beside]) => words.test(folded) && known.includes(beside));
  if (way) return ` ${way[2]}`;
  const parents = known.filter((name) => memberOf(properties[name]?.properties, key));
  const meant =
    OTHER_WORDS.flatMap(([words, names]) => (words.test(folded) ? names : [])).find((name) => known.includes(name)) ??
    (parents.length === 1 || key.length < 3 ? undefined : nearest(key, known)) ??
    known.find((name) => folded.length > 4 && foldName(name).endsWith(folded));
  if (meant) return ` Did you mean ${meant}?`;
  return parents.length === 1 ? ` It belongs under ${parents[0]}.` : " Remove it.";
}

function allErrors(schema: object, value: unknown): TLocalizedValidationError[] {
  const { maxErrors } = Settings.Get();
  Settings.Set({ maxErrors: MAX_FAULTS });
  const [, errors] = Errors(schema, value);
  Settings.Set({ maxErrors });
  return errors;
}

function explain(error: TLocalizedValidationError, { path, value }: Field): string[] {
  const name = nameOf(path) || "The file";
  switch (error.keyword) {
    case "required":
      return error.params.requiredProperties.map((key) => `${nameOf([...path, key])} is missing. Add it.`);
    case "enum": {
      const choices = error.params.allowedValues.map(String);
      return [`${name} cannot be ${JSON.stringify(value)}. Use ${choices.join(" or ")}.`];
    }
    case "type":
      if (path.length === 0 && value === null) return ["The file is empty. Write its keys, or remove it."];
      return [
        `${name} is of type ${typeOf(value)}. Make it ${[error.params.type].flat().map(inYamlWords).join(" or ")}.`,
      ];
    // The misfit inside such a map has an error of its own.
    case "additionalProperties":
      return [];
    default:
      return [`${name} ${error.message}. Change it.`];
  }
}

/** The line says which resource it is, better than its place in the list. */
function nameOf(path: Path): string {
  return path.slice(path[0] === "resources" && path.length > 2 ? 2 : 0).join(".");
}

function inYamlWords(type: string): string {
  const words = { array: "a list, as in [a, b]", object: "a map of keys", string: "text", boolean: "true or false" };
  return String(memberOf(words, type) ?? `a plain ${type}`);
}

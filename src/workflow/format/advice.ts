// Warnings of what loads and runs, and is unlikely to be what its author meant.

import { didYouMean, nearest } from "../../core/index.js";
import { literalOf, type Node, nodesOf } from "../../expr/tree.js";
import { isMap } from "../../expr/values.js";
import type { Resource } from "../definitions.js";
import { FILE_NAME } from "../engine/lookup.js";
import { differsLittle } from "../engine/misses.js";
import { ERROR_TYPES } from "../engine/on-error.js";
import { isBuiltIn } from "../engine/request-keys.js";
import { rulesOf } from "../engine/rules.js";
import { VOCABULARY } from "../engine/vocabulary.js";
import { inOrder } from "./graph.js";
import type { OnErrorSpec } from "./schemas.js";

/** The objects whose methods take a resource's id, as in `exec.stdout('id')`. */
const ACCESSORS = /^(llm|exec|python|http)$/;

/** What a name means in Python or Jinja2, and how that is written here. */
const OTHER_NAMES: Record<string, string> = {
  True: "Write true.",
  False: "Write false.",
  None: "Write nil.",
  undefined: "Write nil.",
};

export function adviseOn(plan: Resource[], resources: Map<string, Resource>): void {
  const nodes = new Map(plan.map((resource) => [resource, resource.expressions.flatMap(nodesOf)]));
  const setters = new Map<string, Resource[]>();
  for (const [resource, all] of nodes) {
    for (const key of all.flatMap(keySetBy)) setters.set(key, [...(setters.get(key) ?? []), resource]);
  }
  const declared = new Set(plan.flatMap(declaredKeys));
  const waitsFor = (reader: Resource, other: Resource): boolean =>
    reader.requires.includes(other.id) || inOrder([reader], resources).includes(other);

  function adviceOnRead(reader: Resource, name: string, isOutput: boolean): string | undefined {
    const [read, own = []] = [resources.get(name), setters.get(name)];
    const unordered = (other: Resource): string =>
      `${reader.id} reads ${name}${other === read ? "" : `, which ${other.id} sets,`} but does not wait for it. Add ${other.id} to its requires.`;
    if (read) return waitsFor(reader, read) ? undefined : unordered(read);
    if (isOutput) return `There is no resource ${name}.${didYouMean(name, resources.keys())}`;
    if (declared.has(name) || isBuiltIn(name, reader)) return undefined;
    if (Object.hasOwn(OTHER_NAMES, name) && !own[0])
      return `${name} is looked for in the request. ${OTHER_NAMES[name]}`;
    // One that sets the key after the reader has run leaves it the request's value.
    if (own[0])
      return own.some((each) => waitsFor(reader, each) || waitsFor(each, reader)) ? undefined : unordered(own[0]);

    const guess = nearest(name, [...resources.keys(), ...Object.keys(VOCABULARY.variables)]);
    const near = resources.get(guess ?? "");
    if (!guess || !isSlipFor(name, guess) || (near && waitsFor(near, reader))) return undefined;
    return `${name} is not a resource, so it is looked for in the request. Did you mean ${guess}?`;
  }

  for (const [reader, all] of nodes) {
    const advice = [
      ...all.flatMap(nameReadBy).map(([name, isOutput]) => adviceOnRead(reader, name, isOutput)),
      ...all.map((node) => adviceOnDash(node, resources)),
      ...all.map((node) => (resources.has("env") || declared.has("env") ? undefined : adviceOnEnv(node))),
    ];
    for (const text of new Set(advice)) if (text) reader.field.report("warning", text);
    checkErrorTypes(reader, all);
    checkIdleKeys(reader);
    checkRulesOnItems(reader);
    checkBraces(reader, resources);
  }
}

/** Short words are all near each other, and `user` beside `users` is usual. */
function isSlipFor(name: string, guess: string): boolean {
  const isPlural = [`${name}s`, name.replace(/s$/, "")].includes(guess) && Object.hasOwn(VOCABULARY.variables, guess);
  return Math.max(name.length, guess.length) > 3 && !isPlural && differsLittle(name, guess);
}

function declaredKeys({ validations = {}, field }: Resource): string[] {
  const ofTools = field.items("chat", "tools").flatMap((tool) => tool.at("parameters").entries());
  const named = [...rulesOf(validations), ...ofTools].map(([name]) => name);
  return [...(validations.required ?? []), ...(validations.params ?? []), ...named];
}

function keySetBy(node: Node): string[] {
  if (node.type !== "call" || node.name !== "set") return [];
  const [key, , store = "memory"] = node.args.map(literalOf);
  return key && store === "memory" ? [key] : [];
}

/** The name, and whether it can only mean an output. */
function nameReadBy(node: Node): [string, boolean][] {
  if (node.type !== "call" && node.type !== "method") return [];
  const name = literalOf(node.args[0]);
  if (name === undefined) return [];
  if (node.type === "method")
    return node.target.type === "name" && ACCESSORS.test(node.target.name) ? [[name, true]] : [];
  if (node.name === "output") return [[name, true]];
  return node.name === "get" && node.args.length === 1 ? [[name, false]] : [];
}

/** `{{ my-step.stdout }}` is a subtraction. */
function adviceOnDash(node: Node, resources: Map<string, Resource>): string | undefined {
  const spell = (part: Node): string | undefined => {
    if (part.type === "binary") return part.operator === "-" ? `${spell(part.left)}-${spell(part.right)}` : undefined;
    if (part.type === "member") return spell(part.target);
    return part.type === "call" ? literalOf(part.args[0]) : (part.type === "name" && part.name) || undefined;
  };
  const id = node.type === "binary" ? spell(node) : undefined;
  return id && resources.has(id) ? `${id} is read as a subtraction. Write get('${id}').` : undefined;
}

function adviceOnEnv(node: Node): string | undefined {
  if (node.type !== "member" || nameReadBy(node.target)[0]?.[0] !== "env") return undefined;
  const name = literalOf(node.key) ?? "";
  return /^[A-Z][A-Z\d_]*$/.test(name) ? `env.${name} is looked for in the request. Write env('${name}').` : undefined;
}

/** Without braces, `fetch.data` is text, since it may as well be the name of a file or a host. */
function checkBraces({ field }: Resource, resources: Map<string, Resource>): void {
  const response = field.at("apiResponse", "response");
  const inResponse = isMap(response.value) ? response.entries().map(([, inner]) => inner) : [response];
  for (const each of [...field.items("items"), ...inResponse]) {
    const [text, head = ""] = (typeof each.value === "string" && /^(\w+)(?:\.[a-z_]\w*)+$/i.exec(each.value)) || [];
    if (text && resources.has(head) && !Object.hasOwn(VOCABULARY.variables, head) && !FILE_NAME.test(text))
      each.report("warning", `${text} is taken as text. To read the output of ${head}, write "{{ ${text} }}".`);
  }
}

/** Only the target and what it requires run, so a last step that nothing requires would silently never happen. */
export function adviseOnUnused(own: Resource[], plan: Resource[], resources: Map<string, Resource>): void {
  const target = plan.at(-1);
  const chats = [...resources.values()].flatMap(({ field }) => [
    field,
    ...field.items("before"),
    ...field.items("after"),
  ]);
  const scripts = chats.flatMap((field) => field.items("chat", "tools")).map((tool) => String(tool.at("script").value));
  const used = new Set([
    ...plan,
    ...inOrder(
      scripts.flatMap((id) => resources.get(id) ?? []),
      resources,
    ),
  ]);
  for (const { id, field } of own.filter((resource) => target && !used.has(resource))) {
    const message = `${id} never runs, because the target ${target?.id} does not require it. Add it to a requires, or make it the target.`;
    field.at("actionId").report("warning", message);
  }
}

function checkErrorTypes({ field, kinds }: Resource, nodes: Node[]): void {
  const isType = (node: Node): boolean =>
    node.type === "member" &&
    literalOf(node.key) === "type" &&
    node.target.type === "name" &&
    node.target.name === "error";
  const compared = nodes.flatMap((node) => {
    if (node.type !== "binary" || !/^([=!]=|in)$/.test(node.operator)) return [];
    return [node.left, node.right].some(isType) ? nodesOf(node).filter((each) => each.type === "literal") : [];
  });
  const calls = kinds.some(({ key }) => /^(component|chat)$/.test(key));
  const possible = ERROR_TYPES.filter((type) => {
    if (type === "rejected") return calls || kinds.some(({ key }) => key === "approval");
    return type !== "timeout" || calls || kinds.some(({ key, timeout }) => timeout || field.has(key, "timeout"));
  });
  for (const type of new Set(compared.map(literalOf))) {
    if (type === undefined || type === "type" || possible.includes(type)) continue;
    const advice = `It is ${possible.join(" or ")}. For a status, test error.statusCode.`;
    field.at("onError").report("warning", `error.type cannot be ${type} here. ${advice}`);
  }
}

function checkRulesOnItems({ field, validations = {} }: Resource): void {
  const names = [...rulesOf(validations).map(([name]) => name), ...(validations.required ?? [])];
  const name = field.has("items") && names.find((each) => /^item(\.|$)/.test(each));
  const advice = "To test an item, write a condition under check or skip.";
  if (name) field.at("validations").report("warning", `${name} is looked for in the request. ${advice}`);
}

function checkIdleKeys({ field, validations }: Resource): void {
  const { action = "fail", maxRetries = 0 } = (field.at("onError").value ?? {}) as OnErrorSpec;
  const needs: [path: string[], isMet: boolean, what: string][] = [
    [["concurrency"], field.has("items"), "items"],
    [["onError", "maxRetries"], action === "retry", "action: retry"],
    [["onError", "retryDelay"], action === "retry", "action: retry"],
    [["onError", "fallback"], action === "continue", "action: continue"],
    [
      ["onError", "action"],
      action !== "retry" || maxRetries > 1,
      "a maxRetries of 2 or more, which counts every attempt",
    ],
    [["validations", "error"], Boolean(validations?.check?.length), "a check"],
  ];
  for (const [path, isMet, what] of needs) {
    if (!isMet && field.has(...path))
      field.at(...path).report("warning", `${path.join(".")} has no effect without ${what}.`);
  }
}

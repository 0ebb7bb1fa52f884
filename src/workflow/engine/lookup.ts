// Where `get`, `input` and `info` look for a name.

import { memberOf } from "../../expr/values.js";
import type { Scope } from "../definitions.js";
import { fieldOf, headerOf, paramOf, uploadOf, uploadsOf } from "./request.js";
import { outputOf } from "./scope.js";
import { idempotencyKeyOf, recall } from "./steps.js";

type Reader = (scope: Scope) => unknown;
type Source = (scope: Scope, name: string) => unknown;

export const FILE_NAME = /[*/]|\.(txt|md|json|ya?ml|csv|xml|html?|log)$/i;

function readFrom(table: Record<string, Reader>, scope: Scope, name: string): unknown {
  return Object.hasOwn(table, name) ? table[name]?.(scope) : undefined;
}

export const ITEM: Record<string, Reader> = {
  item: ({ item }) => item?.all[item.index],
  current: ({ item }) => item?.all[item.index],
  prev: ({ item }) => item?.all[item.index - 1],
  next: ({ item }) => item?.all[item.index + 1],
  index: ({ item }) => item?.index,
  count: ({ item }) => item?.all.length,
  items: ({ item }) => item?.all,
  all: ({ item }) => item?.all,
};

export const LOOP: Record<string, Reader> = {
  index: ({ loop }) => loop?.index,
  count: ({ loop }) => loop && loop.index + 1,
  results: ({ loop }) => loop && [...loop.results],
};

const now = (): string => new Date().toISOString().replace(/\.\d+Z$/, "Z");

export const INFO: Record<string, Reader> = {
  method: ({ run }) => run.request?.method,
  path: ({ run }) => run.request?.path,
  IP: ({ run }) => run.request?.ip,
  ID: ({ run }) => run.request?.id,
  request_id: ({ run }) => run.request?.id,
  run_id: ({ run }) => run.journal?.id,
  idempotency_key: idempotencyKeyOf,
  name: ({ run }) => run.workflow?.name,
  version: ({ run }) => run.workflow?.version,
  description: ({ run }) => run.workflow?.description,
  timestamp: now,
  current_time: now,
  session_id: ({ run }) => run.session.id,
  sessionId: ({ run }) => run.session.id,
  filecount: (scope) => uploadsOf(scope).length,
  files: (scope) => uploadsOf(scope).map(({ path }) => path),
  filenames: (scope) => uploadsOf(scope).map(({ name }) => name),
  filetypes: (scope) => uploadsOf(scope).map(({ type }) => type),
};

export const FILE_INPUT: Record<string, Reader> = {
  file: ({ run }) => run.request?.file?.content,
  inputFileContent: ({ run }) => run.request?.file?.content,
  inputFilePath: ({ run }) => run.request?.file?.path,
};

/** The definitions, which `get('workflow.metadata.name')` and `workflow.metadata.name` both read. */
export const NAMESPACES: Record<string, Reader> = {
  config: ({ run }) => run.workflow?.config.values,
  workflow: ({ run }) => run.workflow?.manifest,
  resource: ({ run }) =>
    Object.fromEntries([...(run.workflow?.resources ?? [])].map(([id, { field }]) => [id, field.value])),
  component: ({ run }) =>
    Object.fromEntries([...(run.workflow?.components ?? [])].map(([name, { manifest }]) => [name, manifest])),
};

export function walk(root: unknown, keys: string[]): unknown {
  return keys.reduce((value, key) => memberOf(value, Array.isArray(value) ? Number(key) : key), root) ?? null;
}

export function infoOf(scope: Scope, name: string): unknown {
  return readFrom(INFO, scope, name.replace(/^(request|workflow)\./, "")) ?? readFrom(ITEM, scope, name);
}

function itemState(scope: Scope, name: string): unknown {
  return scope.item && (readFrom(ITEM, scope, name) ?? recall(scope, "item", name));
}

function componentInput({ component }: Scope, name: string): unknown {
  if (!component) return undefined;
  const prefix = `${component.definition.name}.`;
  return memberOf(component.inputs, name.startsWith(prefix) ? name.slice(prefix.length) : name);
}

export function uploadedText(scope: Scope, name: string): unknown {
  const upload = uploadOf(scope, name);
  return upload && scope.run.services.files.read(upload.path);
}

function localFile({ run }: Scope, name: string): unknown {
  const { files } = run.services;
  if (!FILE_NAME.test(name)) return undefined;
  return name.includes("*") ? files.list(name).map((path) => files.read(path)) : files.read(name);
}

/** The sources that the second argument of `get` may name. */
export const SOURCES = new Map<string, Source>([
  ["item", itemState],
  ["loop", (scope, name) => readFrom(LOOP, scope, name) ?? scope.loop?.values.get(name)],
  ["memory", (scope, name) => recall(scope, "memory", name)],
  ["session", ({ run }, name) => run.session.values.get(name)],
  ["output", outputOf],
  ["param", paramOf],
  ["query", (scope, name) => fieldOf(scope, "query", name)],
  ["body", (scope, name) => fieldOf(scope, "body", name)],
  ["data", (scope, name) => fieldOf(scope, "body", name)],
  ["header", headerOf],
  ["file", (scope, name) => uploadedText(scope, name) ?? readFrom(FILE_INPUT, scope, name) ?? localFile(scope, name)],
  ["filepath", (scope, name) => uploadOf(scope, name)?.path],
  ["filetype", (scope, name) => uploadOf(scope, name)?.type],
  ["info", infoOf],
]);

export function inputOf(scope: Scope, name: string): unknown {
  return (
    componentInput(scope, name) ?? readFrom(FILE_INPUT, scope, name) ?? paramOf(scope, name) ?? headerOf(scope, name)
  );
}

/** The first value that a name has. A `fallback` beats the metadata, so that `get('name', 'World')` greets the world. */
export function lookUp(scope: Scope, name: string, fallback?: unknown): unknown {
  const { session } = scope.run;
  const [head = "", ...rest] = name.split(".");
  if (rest.length > 0 && Object.hasOwn(NAMESPACES, head)) {
    return (
      recall(scope, "memory", name) ?? walk(readFrom(NAMESPACES, scope, head), rest) ?? fallback ?? infoOf(scope, name)
    );
  }
  return (
    itemState(scope, name) ??
    (head === "loop" ? readFrom(LOOP, scope, rest.join(".")) : scope.loop?.values.get(name)) ??
    // A component's own `set('text', …)` may replace an input, but two calls at once must not swap theirs.
    (rest.length > 0 ? componentInput(scope, name) : undefined) ??
    recall(scope, "memory", name) ??
    session.values.get(name) ??
    outputOf(scope, name) ??
    inputOf(scope, name) ??
    uploadedText(scope, name) ??
    fallback ??
    infoOf(scope, name) ??
    localFile(scope, name)
  );
}

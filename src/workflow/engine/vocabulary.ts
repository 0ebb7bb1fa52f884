// The variables and functions that a workflow's expressions have, the same in every field.

import { fromJson, toJson } from "../../core/index.js";
import type { Args, ExprFunction } from "../../expr/args.js";
import type { Vocabulary } from "../../expr/compile.js";
import { ValueError } from "../../expr/errors.js";
import { memberOf, textOf } from "../../expr/values.js";
import type { Scope } from "../definitions.js";
import type { StoreName } from "../journal.js";
import { FILE_INPUT, INFO, ITEM, infoOf, inputOf, LOOP, lookUp, NAMESPACES, SOURCES, walk } from "./lookup.js";
import { uploadsOf } from "./request.js";
import { addedEnv, outputOf } from "./scope.js";
import { remember, storeOf } from "./steps.js";

type Functions = Record<string, ExprFunction<Scope>>;

function envOf(scope: Scope, name: string): unknown {
  const { env } = scope.run.services;
  return memberOf(addedEnv(scope), name) ?? (Object.hasOwn(env, name) ? env[name] : undefined);
}

function get(args: Args, scope: Scope): unknown {
  // The language's own get(collection, key).
  if (typeof args.any(0) !== "string") return memberOf(args.any(0), args.any(1));
  const [name, second] = [args.text(0), args.any(1)];
  if (second === "env") return envOf(scope, name);
  const source = typeof second === "string" && SOURCES.get(second);
  return source ? (source(scope, name) ?? args.any(2)) : lookUp(scope, name, second);
}

function input(args: Args, scope: Scope): unknown {
  const [name, second] = [args.text(0), args.any(1)];
  const isSource = ["param", "query", "header", "body", "data", "file"].includes(second as string);
  return isSource ? get(args, scope) : (inputOf(scope, name) ?? second);
}

function set(args: Args, scope: Scope): boolean {
  const store = args.text(2, "memory");
  if (!storeOf(scope, store)) throw new ValueError(`There is no store ${store} here. Use memory or session.`);
  remember(scope, store as StoreName, args.text(0), args.whole(1));
  return true;
}

function file(args: Args, { run }: Scope): unknown {
  const { files } = run.services;
  const pattern = args.text(0);
  const selectors = args.values.slice(1).map(textOf);
  const read = (path: string | undefined): string | undefined => {
    const text = path === undefined ? undefined : files.read(path);
    args.budget.spendOnText(text?.length ?? 0);
    return text;
  };
  if (!pattern.includes("*")) {
    const found = read(pattern) ?? files.list(pattern);
    return Array.isArray(found) && found.length === 0 ? null : found;
  }
  const type = selectors.find((selector) => selector.startsWith("mime:"))?.replace(/^mime:|\*$/g, "");
  const paths = files.list(pattern).filter((path) => !type || files.mimeType(path).startsWith(type));
  if (selectors.includes("count")) return paths.length;
  if (selectors.includes("first")) return read(paths[0]);
  return selectors.includes("last") ? read(paths.at(-1)) : paths.map(read);
}

function where(args: Args): unknown[] {
  const [key, least] = [args.text(1), Number(args.any(2))];
  return args.list(0).filter((item) => {
    const value = memberOf(item, key);
    return typeof value === "number" && value >= least;
  });
}

function fromJSON(args: Args): unknown {
  const value = typeof args.any(0) === "string" ? fromJson(args.text(0)) : args.any(0);
  args.budget.spendOnWhole(value);
  return value;
}

/** A function that reads the first of these paths that a resource's output has. */
function accessor(...paths: string[][]): ExprFunction<Scope> {
  return (args, scope) =>
    paths.map((path) => walk(outputOf(scope, args.text(0)), path)).find((value) => value !== null);
}

function responseHeader(args: Args, scope: Scope): unknown {
  const headers = Object.entries(memberOf(outputOf(scope, args.text(0)), "headers") ?? {});
  return headers.find(([name]) => name.toLowerCase() === args.text(1).toLowerCase())?.[1];
}

function fromSource(source: string): ExprFunction<Scope> {
  return (args, scope) => SOURCES.get(source)?.(scope, args.text(0));
}

function methods(object: string, readers: Record<string, (scope: Scope) => unknown>): Functions {
  return Object.fromEntries(
    Object.entries(readers).map(([name, read]) => [`${object}.${name}`, (_, scope) => read(scope)]),
  );
}

const functions: Functions = {
  get,
  set,
  input,
  file,
  where,
  fromJSON,
  output: fromSource("output"),
  item: (args, scope) => SOURCES.get("item")?.(scope, args.text(0, "item")),
  loop: fromSource("loop"),
  info: (args, scope) => infoOf(scope, args.text(0)),
  env: (args, scope) => envOf(scope, args.text(0)) ?? args.any(1) ?? "",
  session: (_, { run }) => Object.fromEntries(run.session.values),
  default: (args) => (args.any(0) === null || args.any(0) === "" ? args.any(1) : args.any(0)),
  safe: (args) => walk(args.any(0), args.text(1).split(".")),
  json: (args) => toJson(args.whole(0)),
  debug: (args) => toJson(args.whole(0), 2),
  urlencode: (args) => new URLSearchParams({ "": textOf(args.whole(0)) }).toString().slice(1),
  ternary: (args) => args.any(args.any(0) === true ? 1 : 2),
  // It only marks a block: see template.ts.
  raw: (args) => args.any(0),
  ...methods("item", ITEM),
  ...methods("loop", LOOP),
  ...methods("request", INFO),
  "item.values": (args, scope) => (args.values.length > 0 ? outputOf(scope, args.text(0)) : scope.item?.all) ?? [],
  "request.data": (_, { run }) => run.request?.body ?? {},
  "request.params": fromSource("param"),
  "request.header": fromSource("header"),
  "request.file": fromSource("file"),
  "request.filepath": fromSource("filepath"),
  "request.filetype": fromSource("filetype"),
  "request.filesByType": (args, scope) =>
    uploadsOf(scope).flatMap(({ type, path }) => (type === args.text(0) ? path : [])),
  "llm.response": accessor(["message", "content"], ["data"], []),
  "exec.stdout": accessor(["stdout"]),
  "exec.stderr": accessor(["stderr"]),
  "exec.exitCode": accessor(["exitCode"]),
  "python.stdout": accessor(["stdout"], []),
  "python.stderr": (args, scope) => memberOf(outputOf(scope, args.text(0)), "stderr") ?? "",
  "python.exitCode": (args, scope) => memberOf(outputOf(scope, args.text(0)), "exitCode") ?? 0,
  "http.responseBody": accessor(["data"], ["body"]),
  "http.responseHeader": responseHeader,
};

function requestVariable({ run: { request } }: Scope): unknown {
  if (!request) return {};
  const { method, path, headers, query, body, ip: IP, id: ID } = request;
  // Header names are kept in lower case, and most people write them as `Content-Type`.
  const titleOf = (name: string): string => name.replace(/\b\w/g, (first) => first.toUpperCase());
  const titled = Object.entries(headers).map(([name, value]) => [titleOf(name), value]);
  return { method, path, query, body, headers: { ...headers, ...Object.fromEntries(titled) }, IP, ID };
}

export const VOCABULARY: Vocabulary<Scope> = {
  functions,
  variables: {
    ...NAMESPACES,
    ...Object.fromEntries(Object.entries(FILE_INPUT).filter(([name]) => name !== "file")),
    input: ({ run, component }) => ({ ...run.request?.query, ...run.request?.body, ...component?.inputs }),
    request: requestVariable,
    outputs: ({ run, outputs = [] }) => Object.fromEntries([...run.outputs, ...outputs]),
    item: ({ item }) => item?.all[item.index],
    error: ({ error }) => error,
  },
};

// Holds the source to the rules of docs/architecture.md: the rows, the features' borders, and the ways out of host/.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";

const ROWS = [
  ["frontends", "index.ts"],
  ["runtime"],
  ["features"],
  ["agent", "dispatch", "workflow"],
  ["models"],
  ["host"],
  ["settings", "expr"],
  ["core"],
];

/** What starts a process, or opens the network or the store. Types may be imported anywhere. */
const HOST_ONLY =
  /^(node:(child_process|cluster|net|tls|dgram|dns|https?|http2)\b|@photostructure\/sqlite|@vscode\/ripgrep|@hono\/node-server$|.*\/search-path\.js)/;
/** Looking at names and sizes gives no file's content away, and changes nothing. */
const LOOKS = /^(existsSync|[lf]?stat(Sync)?|readdir(Sync)?|realpathSync)$/;
/** These read or write only Handloom's own build, state and temp folders, or the definitions that the user named. */
const OWN_FILES = [
  /^settings\/|^models\/local\/|^workflow\/format\/|^workflow\/engine\/venv|\.worker\.ts$/,
  /^frontends\/(cli\/code-cache|dashboard\/files)/,
  /^features\/browser\/(session|live|profiles|downloads|launch|programs)/,
  /^features\/(documents\/formats\/pdf\/engine|debug\/dap\/program|media\/programs|mcp\/(oauth|content)|subagents\/(isolated|task-files))/,
];

const root = process.argv[2] ?? "src";
const topOf = (path) => path.split("/")[0].replace(/\.js$/, ".ts");
const rowOf = (top) => ROWS.findIndex((row) => row.includes(top));
const featureOf = (path) => /^features\/([^/]+)\//.exec(path)?.[1];
const uses = new Map();
const typeOwners = new Map();

function* borderFaults(file, target) {
  const [top, from, to] = [topOf(file), featureOf(file), featureOf(target)];
  const isOwn = topOf(target) === top || (top === "index.ts" && target.startsWith("frontends/library/"));
  if (!isOwn && rowOf(topOf(target)) <= rowOf(top)) yield `${top} may not import ${target}`;
  if (!to || to === from) return;
  const doors = file === "runtime/features.ts" ? ["feature", "settings"] : ["index"];
  if (!doors.some((name) => target === `features/${to}/${name}.js`)) yield `use ${to} through its index.ts`;
  if (from) uses.set(from, [...(uses.get(from) ?? []), to]);
}

function* faultsIn(file) {
  const top = topOf(file);
  if (rowOf(top) < 0) return yield `${top} is in no row`;
  const source = readFileSync(join(root, file), "utf8");
  for (const [, names = "*", specifier] of source.matchAll(
    /(?:^(?:import|export) (?:([^;"]*?) from )?|import\()"([^"]+)"/gm,
  )) {
    if (specifier.startsWith(".") && !specifier.endsWith("/package.json"))
      yield* borderFaults(file, join(dirname(file), specifier));
    const values = names.startsWith("type ") ? [] : names.split(/[{},]/).map((name) => name.trim().split(" ")[0]);
    const used = values.filter((name) => name && name !== "type");
    if (top === "host" || used.length === 0) continue;
    if (HOST_ONLY.test(specifier)) yield `only host/ may use ${specifier}`;
    const opens = specifier.startsWith("node:fs") && !used.every((name) => LOOKS.test(name));
    if (opens && !OWN_FILES.some((pattern) => pattern.test(file))) yield "read and write files through host/files";
  }
  if (top !== "frontends" && /process\.std(out|err)\b/.test(source)) yield "only frontends may print";
  if (top !== "host" && !file.includes("/page/") && /(?<![\w.]|function )fetch\(/.test(source))
    yield "send requests through host/net";
  for (const [, name] of source.matchAll(/^export (?:interface|type|class) (\w+)/gm)) {
    if (typeOwners.has(name)) yield `${name} already names a type in ${typeOwners.get(name)}`;
    typeOwners.set(name, file);
  }
}

function cycleFrom(path) {
  const next = [...new Set(uses.get(path.at(-1)))];
  if (next.includes(path[0])) return [...path, path[0]];
  return next
    .filter((name) => !path.includes(name))
    .map((name) => cycleFrom([...path, name]))
    .find(Boolean);
}

const files = readdirSync(root, { recursive: true }).filter((name) => /(?<!\.test)\.tsx?$/.test(name));
const faults = files.flatMap((file) => [...faultsIn(file)].map((fault) => `${join(root, file)}: ${fault}`));
const cycle = [...uses.keys()].map((name) => cycleFrom([name])).find(Boolean);
if (cycle) faults.push(`Features use each other in a circle: ${cycle.join(", ")}`);
console.log(faults.join("\n") || `The layout holds in ${files.length} files.`);
process.exitCode = faults.length > 0 || files.length === 0 ? 1 : 0;

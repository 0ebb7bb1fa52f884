// A top-level folder of src/ may import only from the rows below its own, and only the faces may print.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";

const ROWS = [
  ["faces", "index.ts"],
  ["assemble"],
  ["agent", "dispatch", "tools", "workflow"],
  ["models", "services"],
  ["host"],
  ["settings", "expr"],
  ["core"],
];

const root = process.argv[2] ?? "src";
const topOf = (path) => path.split("/")[0].replace(/\.js$/, ".ts");
const rowOf = (top) => ROWS.findIndex((row) => row.includes(top));

function* faultsIn(file) {
  const top = topOf(file);
  if (rowOf(top) < 0) return yield `${top} is in no row`;
  const source = readFileSync(join(root, file), "utf8");
  for (const [, specifier] of source.matchAll(/(?:from|import)\s*\(?\s*"(\.[^"]+)"/g)) {
    const target = join(dirname(file), specifier);
    if (target === "../package.json" || topOf(target) === top) continue;
    if (rowOf(topOf(target)) <= rowOf(top)) yield `${top} may not import ${target}`;
  }
  if (top !== "faces" && /process\.std(out|err)\b/.test(source)) yield "only faces may print";
}

const files = readdirSync(root, { recursive: true }).filter((name) => /(?<!\.test)\.tsx?$/.test(name));
const faults = files.flatMap((file) => [...faultsIn(file)].map((fault) => `${join(root, file)}: ${fault}`));
console.log(faults.join("\n") || `Imports follow the rows in ${files.length} files.`);
process.exitCode = faults.length > 0 || files.length === 0 ? 1 : 0;

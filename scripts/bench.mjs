// Bundles and runs the benchmarks in bench/: those that are named, or all. `NAME:PART` hands PART to the benchmark.
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { build } from "esbuild";

const all = readdirSync("bench").flatMap((file) => /^(.+)\.ts$/.exec(file)?.[1] ?? []);
const wanted = process.argv.length > 2 ? process.argv.slice(2) : all;

for (const [name, ...parts] of wanted.map((each) => each.split(":"))) {
  if (!all.includes(name)) throw new Error(`There is no benchmark ${name}. Choose from: ${all.join(", ")}`);
  // Beside the product's own bundle, where it finds the workers and the packages.
  const options = { bundle: true, packages: "external", platform: "node", format: "esm", logLevel: "error" };
  const names = { entryNames: "bench-[name]", chunkNames: "bench-[name]-[hash]" };
  await build({ ...options, ...names, entryPoints: [`bench/${name}.ts`], outdir: "dist", splitting: true });
  console.log(`\n== ${name}`);
  const { status } = spawnSync(process.execPath, [`dist/bench-${name}.js`, ...parts], { stdio: "inherit" });
  if (status !== 0) process.exitCode = 1;
}

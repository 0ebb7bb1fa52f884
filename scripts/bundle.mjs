// Bundles the command, the library and the dashboard's page into dist/. Every `import()` becomes a chunk that loads on first use.
import { chmodSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

rmSync("dist", { recursive: true, force: true });

const workers = readdirSync("src", { recursive: true }).filter((name) => name.endsWith(".worker.ts"));

const { metafile } = await build({
  entryPoints: [
    { in: "src/faces/cli/main.ts", out: "handloom" },
    { in: "src/index.ts", out: "index" },
    ...workers.map((name) => ({ in: `src/${name}`, out: name.split("/").at(-1).replace(/\.ts$/, "") })),
  ],
  outdir: "dist",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  mainFields: ["module", "main"],
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  external: ["@photostructure/sqlite", "@vscode/ripgrep"],
  loader: { ".wasm": "file" },
  // Bundled CommonJS packages still call require() for Node's own modules.
  banner: {
    js: 'import{createRequire as __require_from}from"node:module";const require=__require_from(import.meta.url);',
  },
  metafile: true,
  logLevel: "warning",
});

const page = await build({
  entryPoints: { page: "src/faces/dashboard/page/main.tsx" },
  outdir: "dist/dashboard",
  bundle: true,
  format: "esm",
  target: "es2022",
  minify: true,
  metafile: true,
  logLevel: "warning",
});

const packages = new Set(
  Object.keys({ ...metafile.inputs, ...page.metafile.inputs }).map(
    (path) => /.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0],
  ),
);
const notices = [...packages].filter(Boolean).map((folder) => {
  const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
  const texts = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
  return [`${name} ${version} (${license})`, ...texts.map((file) => readFileSync(`${folder}/${file}`, "utf8"))].join(
    "\n\n",
  );
});
writeFileSync("dist/THIRD-PARTY-LICENSES.txt", notices.sort().join(`\n${"-".repeat(80)}\n`));
chmodSync("dist/handloom.js", 0o755);

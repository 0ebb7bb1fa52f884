// Bundles the command, the library, the workers and the dashboard's page into dist/.
// Every `import()` becomes a chunk that loads on first use.
import { chmodSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { build } from "esbuild";
import { IMPORTER, toCommonJs } from "./commonjs.mjs";

rmSync("dist", { recursive: true, force: true });
mkdirSync("dist");

const common = { bundle: true, format: "esm", metafile: true, logLevel: "warning" };
const forNode = {
  ...common,
  outdir: "dist",
  splitting: true,
  platform: "node",
  target: "node20",
  mainFields: ["module", "main"],
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  external: ["@photostructure/sqlite", "@vscode/ripgrep"],
  // Packages bring older copies of it, each with half a megabyte of tables.
  alias: { "iconv-lite": "iconv-lite" },
  loader: { ".wasm": "file" },
};

/** Scripts start faster than ES modules, whose loader Node must first load. */
async function buildScripts(options) {
  const built = await build({ ...forNode, ...options, outExtension: { ".js": ".cjs" }, write: false });
  await Promise.all(
    built.outputFiles.map(async ({ path, text, contents }) =>
      writeFileSync(path, path.endsWith(".cjs") ? await toCommonJs(text) : contents),
    ),
  );
  return built;
}

const program = await buildScripts({
  entryPoints: ["src/frontends/cli/main.ts", "src/index.ts"],
  entryNames: "[name]-[hash]",
});
writeFileSync(`dist/${IMPORTER.name}`, IMPORTER.code);

function chunkOf(entry) {
  const [path, { exports }] = Object.entries(program.metafile.outputs).find(([, each]) => each.entryPoint === entry);
  return { name: basename(path), exports };
}

const library = chunkOf("src/index.ts");
writeFileSync(
  "dist/index.js",
  `import library from "./${library.name}";\nexport const { ${library.exports.join(", ")} } = library;\n`,
);

const workers = await buildScripts({
  entryPoints: readdirSync("src", { recursive: true }).flatMap((name) =>
    name.endsWith(".worker.ts") ? `src/${name}` : [],
  ),
  entryNames: "[name]",
  // They are nearly all libraries, whose names tell nothing in a stack trace.
  minifyIdentifiers: true,
  chunkNames: "[name]-[hash].part",
});

// An `import()` becomes a chunk even in code that was then dropped as unused.
const { outputs } = workers.metafile;
const reached = new Set(Object.keys(outputs).filter((path) => path.endsWith(".worker.cjs")));
for (const path of reached) for (const each of outputs[path]?.imports ?? []) reached.add(each.path);
for (const path of Object.keys(outputs)) if (!reached.has(path) && path.endsWith(".cjs")) rmSync(path);

const page = await build({
  ...common,
  entryPoints: { page: "src/frontends/dashboard/page/main.tsx" },
  outdir: "dist/dashboard",
  target: "es2022",
  minify: true,
});

// Last, since its time is the time of the build.
await build({
  ...forNode,
  entryPoints: { handloom: "src/frontends/cli/boot.ts" },
  outExtension: { ".js": ".cjs" },
  format: "cjs",
  splitting: false,
  define: { MAIN_CHUNK: JSON.stringify(chunkOf("src/frontends/cli/main.ts").name) },
});

const inputs = [program, workers, page].flatMap(({ metafile }) => Object.keys(metafile.inputs));
const packages = new Set(inputs.map((path) => /.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0]));
const bundled = [...packages].filter(Boolean).map((folder) => {
  const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
  return { folder, name, version, license };
});
const notices = bundled.map(({ folder, name, version, license }) => {
  const texts = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
  return [`${name} ${version} (${license})`, ...texts.map((file) => readFileSync(`${folder}/${file}`, "utf8"))].join(
    "\n\n",
  );
});
writeFileSync("dist/THIRD-PARTY-LICENSES.txt", notices.sort().join(`\n${"-".repeat(80)}\n`));

// `npm audit` does not see a bundled library, so they are listed as CycloneDX, which scanners read.
const byUrl = new Map(bundled.map((each) => [`pkg:npm/${each.name.replace("@", "%40")}@${each.version}`, each]));
const components = [...byUrl.keys()].sort().map((purl) => {
  const { name, version } = byUrl.get(purl);
  return { type: "library", name, version, purl };
});
const bill = { bomFormat: "CycloneDX", specVersion: "1.5", version: 1, components };
writeFileSync("dist/bundled-libraries.cdx.json", `${JSON.stringify(bill, null, 2)}\n`);
chmodSync("dist/handloom.cjs", 0o755);

// esbuild splits only ES modules, and V8's bytecode can be kept only for scripts, so each chunk is converted.
import { init, parse } from "es-module-lexer";
import { transform } from "esbuild";

/** A script that was compiled from kept bytecode cannot call `import()` itself. */
export const IMPORTER = { name: "import.cjs", code: "module.exports = (specifier) => import(specifier);\n" };

const CAN_BE_REQUIRED = /^(\.\/|node:|@photostructure\/sqlite$)/;

export async function toCommonJs(module) {
  await init;
  const [imports, exports] = parse(module);
  const calls = imports.filter(({ d: parenthesis }) => parenthesis >= 0);
  // esbuild would define each export twice at every start, one call at a time. It writes them in one last clause.
  const getters = exports.map(({ n: name, ln: local }) => `get ${name}(){return ${local}}`);
  let source = module.replace(/export\{[^{}]*\};(?!.*export\{)/s, () => `__module.exports={${getters}};`);
  for (const { ss: start, d: parenthesis, n: specifier = "" } of calls.toReversed()) {
    const callee = CAN_BE_REQUIRED.test(specifier) ? "(async name=>require(name))" : `require("./${IMPORTER.name}")`;
    source = source.slice(0, start) + callee + source.slice(parenthesis);
  }
  const url = source.includes("import.meta.url")
    ? 'const __url=require("node:url").pathToFileURL(__filename).href;'
    : "";
  const { code } = await transform(source, {
    format: "cjs",
    target: "node20",
    minifyWhitespace: true,
    lineLimit: 200,
    define: { "import.meta.url": "__url", __module: "module" },
    banner: `"use strict";${url}`,
  });
  return code;
}

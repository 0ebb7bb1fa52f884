// Turns a folder of a user's TypeScript and JavaScript into modules that any supported Node can import.

import { createHash } from "node:crypto";
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { utimes } from "node:fs/promises";
import { dirname, join, posix } from "node:path";
import { pathToFileURL } from "node:url";
import { codeOf, DAY, libraryUrl, messageOf, VERSION } from "../../core/index.js";
import { decodeText } from "./encoding.js";
import { isWithin, targetOf } from "./paths.js";
import { entriesMatching } from "./regular.js";
import type { FolderContent } from "./user-folders.js";

const SOURCE = /(?<!\.d)\.m?[jt]s$/;
const IMPORTS = "An extension can import only its own folder's files and node_modules, Node's modules and handloom.";
const UNUSED_MS = 30 * DAY;

/**
 * Gives a function that imports one of the folder's files. The code runs from a copy in Handloom's home, so it is
 * exactly what was trusted, and no import reaches the workspace, which a model can write.
 */
export async function openModules(
  content: FolderContent,
  home: string,
): Promise<(name: string) => Promise<{ default?: unknown }>> {
  const root = join(home, "cache", "extensions");
  const identity = [VERSION, libraryUrl(), content.path, content.digest].join("\0");
  const copy = join(root, createHash("sha256").update(identity).digest("hex").slice(0, 24));
  if (existsSync(copy)) await utimes(copy, new Date(), new Date()).catch(() => {});
  else await makeCopy(content, copy);
  return (name) =>
    import(pathToFileURL(join(copy, compiledName(name))).href).catch((error) => {
      const message = messageOf(error)
        .replaceAll(copy, content.path)
        .replace(/(\.m?ts)\.mjs\b/g, "$1");
      throw new Error(codeOf(error) === "ERR_MODULE_NOT_FOUND" ? `${message}. ${IMPORTS}` : message);
    });
}

function compiledName(name: string): string {
  return /\.m?ts$/.test(name) ? `${name}.mjs` : name;
}

async function makeCopy({ path, files }: FolderContent, copy: string): Promise<void> {
  const root = dirname(copy);
  mkdirSync(root, { recursive: true, mode: 0o700 });
  for (const old of entriesMatching(root, /./)) {
    if (Date.now() - (targetOf(old)?.mtimeMs ?? 0) > UNUSED_MS) rmSync(old, { recursive: true, force: true });
  }
  const draft = mkdtempSync(`${copy}.part-`);
  try {
    for (const [name, bytes] of files) {
      const isOwnCode = SOURCE.test(name) && !name.split("/").includes("node_modules");
      mkdirSync(dirname(join(draft, name)), { recursive: true });
      writeFileSync(
        join(draft, isOwnCode ? compiledName(name) : name),
        isOwnCode ? await compile(name, bytes, files) : bytes,
      );
    }
    writeFileSync(join(draft, "package.json"), '{"type":"module"}');
    // The user's own packages are not copied.
    const packages = join(path, "node_modules");
    if (!existsSync(join(draft, "node_modules")) && isWithin(dirname(dirname(root)), path))
      symlinkSync(packages, join(draft, "node_modules"));
    renameSync(draft, copy);
  } catch (error) {
    rmSync(draft, { recursive: true, force: true });
    // Another process may have got there first.
    if (!existsSync(copy)) throw error;
  }
}

/** A file that does not parse becomes one that throws, so that only what imports it fails. */
async function compile(name: string, bytes: Buffer, files: FolderContent["files"]): Promise<string> {
  const [{ transform }, { init, parse }] = await Promise.all([import("sucrase"), import("es-module-lexer")]);
  await init;
  try {
    const transforms = /ts$/.test(name) ? ["typescript" as const] : [];
    let { code } = transform(await decodeText(bytes), { transforms, disableESTransforms: true });
    for (const { n: specifier, s: start, e: end, d: dynamicAt } of parse(code)[0].toReversed()) {
      const target = specifier && resolveImport(specifier, name, files);
      // The range of a static import leaves out its quotes.
      if (target) code = code.slice(0, start) + (dynamicAt >= 0 ? JSON.stringify(target) : target) + code.slice(end);
    }
    return code;
  } catch (error) {
    return `throw new SyntaxError(${JSON.stringify(`${name}: ${messageOf(error)}`)});\n`;
  }
}

/** TypeScript lets `./a`, `./a.js` and `./a.ts` all mean a.ts. */
function resolveImport(specifier: string, from: string, files: FolderContent["files"]): string | undefined {
  if (specifier === "handloom") return libraryUrl().replaceAll("'", "%27");
  if (!specifier.startsWith(".")) return undefined;
  const spellings = [
    specifier,
    specifier.replace(/js$/, "ts"),
    ...[".ts", ".js", "/index.ts", "/index.js"].map((end) => specifier + end),
  ];
  const found = spellings.find((each) => files.has(posix.join(posix.dirname(from), each)));
  return found && compiledName(found);
}

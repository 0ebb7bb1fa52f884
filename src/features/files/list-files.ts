import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import picomatch from "picomatch";
import { type Call, defineTool, FOLDER_SYNONYMS, objectOf, type Tool, type ToolOutput } from "../../core/index.js";
import { targetOf } from "../../host/files/paths.js";
import { notFound } from "../../host/files/regular.js";
import { reading } from "../../host/files/spills.js";
import type { Host } from "../../host/host.js";

const MAX_ENTRIES = 500;
const MAX_MATCHES = 200;
/** Sorting needs every match, but a walk of a whole disk must end. */
const MAX_WALKED = 20_000;

export const listFiles = (host: Host): Tool =>
  defineTool({
    name: "list_files",
    description: "List a folder, or with a pattern find files at any depth.",
    parameters: objectOf([], {
      path: { type: "string", description: "Default: the working folder" },
      pattern: { type: "string", description: "A glob, such as **/*.ts" },
    }),
    aliases: ["ls", "dir", "list", "listdir", "list_dir", "list_directory", "file_list"],
    variants: { glob: recursive, find: recursive, tree: recursive },
    synonyms: { path: FOLDER_SYNONYMS, pattern: ["glob", "name", "file_pattern", "query"] },
    mend: (args) => splitGlob(host, args),
    clearance: "read",
    access: ({ path }) => reading(path),
    advertised: true,
    lean: true,
    run: ({ path, pattern }, call) =>
      pattern ? findFiles(host, path || ".", pattern, call) : listFolder(host, path || ".", call),
  });

function recursive(args: object): Record<string, unknown> {
  return { pattern: "**", ...args };
}

/** Models put the glob in the path, or the whole path in the glob. */
function splitGlob({ paths }: Host, args: { path?: string; pattern?: string }): { path?: string; pattern?: string } {
  const { path = "", pattern = "" } = args;
  const isGlobPath = path.includes("*") && !targetOf(paths.resolve(path));
  if (!isGlobPath && !/^(\/|~\/|\.\.\/)/.test(pattern)) return args;
  const { base, glob } = picomatch.scan(isGlobPath ? path : pattern);
  return { path: base || ".", pattern: glob || undefined };
}

async function listFolder({ files, paths }: Host, name: string, call: Call): Promise<ToolOutput> {
  const folder = await files.locate(name, call);
  const stats = statSync(folder, { throwIfNoEntry: false });
  if (!stats) throw notFound(folder, name);
  if (!stats.isDirectory()) return { text: paths.show(folder) };
  const names = readdirSync(folder, { withFileTypes: true }).map((entry) => {
    const target = entry.isSymbolicLink() ? targetOf(join(folder, entry.name)) : entry;
    return target?.isDirectory() ? `${entry.name}/` : entry.name;
  });
  return { text: listing(names, MAX_ENTRIES) || "The folder is empty." };
}

async function findFiles({ search, paths }: Host, path: string, glob: string, call: Call): Promise<ToolOutput> {
  const found: string[] = [];
  for await (const file of search.files({ path, glob, isThorough: true }, call)) {
    if (found.push(paths.show(file)) === MAX_WALKED) break;
  }
  return {
    text: listing(found, MAX_MATCHES) || "No file matches. Ignored files are skipped unless path names their folder.",
  };
}

function listing(names: string[], limit: number): string {
  const shown = names.sort().slice(0, limit);
  const total = names.length === MAX_WALKED ? `over ${MAX_WALKED}` : names.length;
  if (names.length > limit) shown.push(`[${limit} of ${total} shown. Narrow the path or the pattern.]`);
  return shown.join("\n");
}

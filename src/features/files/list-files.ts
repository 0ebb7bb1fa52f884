import { readdirSync, statSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { type Call, defineTool, FOLDER_SYNONYMS, lines, objectOf, type Tool, toBoolean } from "../../core/index.js";
import { targetOf } from "../../host/files/paths.js";
import { notFound } from "../../host/files/regular.js";
import type { SearchScope } from "../../host/files/search.js";
import { select } from "../../host/files/selection.js";
import { reading } from "../../host/files/spills.js";
import type { Host } from "../../host/host.js";
import { splitGlob, unreadables, withLists } from "./search-scope.js";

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
    reshape: ({ recursive: isRecursive, ...args }) =>
      withLists(toBoolean(isRecursive) ? recursive(args) : args, "pattern"),
    mend(args) {
      const { path, glob } = splitGlob(host, args.path, args.pattern);
      return { ...args, path, pattern: glob };
    },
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

async function listFolder({ files, paths }: Host, name: string, call: Call): Promise<string> {
  const folder = await files.locate(name, call);
  const stats = statSync(folder, { throwIfNoEntry: false });
  if (!stats) throw notFound(folder, name);
  if (!stats.isDirectory()) return paths.show(folder);
  const names = readdirSync(folder, { withFileTypes: true }).map((entry) => {
    const target = entry.isSymbolicLink() ? targetOf(join(folder, entry.name)) : entry;
    return target?.isDirectory() ? `${entry.name}/` : entry.name;
  });
  return listing(names, MAX_ENTRIES) || "The folder is empty.";
}

async function findFiles(host: Host, path: string, glob: string, call: Call): Promise<string> {
  const { onUnreadable, note } = unreadables();
  const scope = { path, isThorough: true, onUnreadable };
  const found = await walk(host, { ...scope, glob }, call);
  // Such a pattern, as in packages/* or **/tests, is also meant for folders.
  const mayMeanFolders = /(^|\/)(?!\*\*$)[^./!,]+$/.test(glob) && glob !== "*" && glob.includes("*");
  const folders = mayMeanFolders ? await findFolders(host, scope, glob, call) : [];
  const none = "No file matches. Ignored files are skipped unless path names their folder.";
  return lines(listing([...found, ...folders], MAX_MATCHES) || none, note());
}

async function walk({ search, paths }: Host, scope: SearchScope, call: Call): Promise<string[]> {
  const found: string[] = [];
  for await (const files of search.fileBatches(scope, call)) {
    if (found.push(...files.map(paths.show)) >= MAX_WALKED) break;
  }
  return found;
}

/** Those that hold a file which is not ignored. */
async function findFolders(host: Host, scope: SearchScope, glob: string, call: Call): Promise<string[]> {
  const { search, paths, settings } = host;
  const root = paths.resolve(scope.path ?? ".");
  const folders = new Set<string>();
  for await (const files of search.fileBatches(
    { ...scope, glob: `${glob.includes("/") ? "" : "**/"}${glob}/**` },
    call,
  )) {
    for (const file of files)
      for (let at = dirname(file); at.length > root.length && !folders.has(at); at = dirname(at)) folders.add(at);
  }
  const { has } = select(glob, root, settings.cwd);
  return [...folders]
    .filter((each) => has(relative(root, each), paths.show(each)))
    .map((each) => `${paths.show(each)}/`);
}

function listing(names: string[], limit: number): string {
  // Only the first are shown, so those after the last of a sample's first need no sorting.
  const bound = names.slice(0, 4 * limit).sort()[limit];
  const shown = (bound === undefined ? names : names.filter((name) => name <= bound)).sort().slice(0, limit);
  const total = limit === MAX_MATCHES && names.length >= MAX_WALKED ? `over ${MAX_WALKED}` : names.length;
  if (names.length > limit) shown.push(`[${limit} of ${total} shown. Narrow the path or the pattern.]`);
  return shown.join("\n");
}

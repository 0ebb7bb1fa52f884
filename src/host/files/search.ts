import { accessSync, constants, statSync } from "node:fs";
import { open } from "node:fs/promises";
import { basename, dirname, join, relative } from "node:path";
import { type Call, headOf, ToolError } from "../../core/index.js";
import type { Settings } from "../../settings/settings.js";
import type { Files } from "./files.js";
import { trackLinks } from "./links.js";
import type { Paths } from "./paths.js";
import { notFound } from "./regular.js";
import { ripgrepBatches } from "./ripgrep.js";
import { select } from "./selection.js";
import { isSpill } from "./spills.js";

/** How much of a line ripgrep hands over, and how much stays around a hit that lies beyond that. */
const MAX_COLUMNS = 16_384;
const HIT_FORMAT = [
  "--with-filename",
  "--column",
  "--byte-offset",
  `--max-columns=${MAX_COLUMNS}`,
  "--max-columns-preview",
];

export interface LineHit {
  /** As the model should spell it. */
  file: string;
  line: number;
  /** Where the match starts in `text`. */
  column: number;
  text: string;
  /** It only lies near a match. */
  isContext?: boolean;
}

export interface SearchScope {
  path?: string;
  /** With no slash it matches names at any depth. Several go between commas, and `!` excludes. */
  glob?: string;
  /** Goes through links too, and searches a file that `path` names whatever it holds. A file with several names is given once. */
  isThorough?: boolean;
  /** Hears of each file or folder that the system does not let it read, as the model should spell it. */
  onUnreadable?(name: string): void;
}

export interface LineScope extends SearchScope {
  /** For ripgrep, such as `--ignore-case`. */
  flags?: string[];
}

type SearchCall = Pick<Call, "signal" | "authorize">;

/** Walks folders by their ignore rules, and passes over whatever is closed to reading. */
export interface Search {
  lines(query: string, scope: LineScope, call: SearchCall): AsyncGenerator<LineHit>;
  /** Resolved paths. */
  files(scope: SearchScope, call: SearchCall): AsyncGenerator<string>;
  /** The same, many at a time. */
  fileBatches(scope: SearchScope, call: SearchCall): AsyncGenerator<string[]>;
}

export function createSearch({ settings, paths, files }: { settings: Settings; paths: Paths; files: Files }): Search {
  async function* walk(
    { path = ".", glob, isThorough, onUnreadable }: SearchScope,
    args: string[],
    call: SearchCall,
  ): AsyncGenerator<[file: string, rest: string][]> {
    const root = await files.locate(path, call);
    const stats = statSync(root, { throwIfNoEntry: false });
    if (!stats) throw notFound(root, path);
    const [isFile, givesNames] = [stats.isFile(), args.includes("--files")];
    if (!isFile && !stats.isDirectory()) throw new ToolError(`${path} is neither a folder nor a regular file.`);
    const top = isFile ? dirname(root) : root;
    const selection = glob && glob !== "**" ? select(glob, top, settings.cwd) : undefined;
    // Not ripgrep's --glob, which would override the ignore rules. Two types would add up.
    const names = args.some((arg) => arg.startsWith("--type=")) ? [] : (selection?.names ?? []);
    const types = names.flatMap((name) => [`--type-add=wanted:${name}`, "--type=wanted"]);
    const cwd = (isThorough && !isFile && selection?.start) || top;
    const [absolute, fromTop] = [join(cwd, "/"), cwd === top ? "" : `${relative(top, cwd)}/`];
    // Else the error would name ripgrep.
    accessSync(cwd, constants.X_OK);
    const thorough = isThorough ? [isFile ? "--text" : "--follow"] : [];
    const batches = ripgrepBatches({
      args: ["--null", ...thorough, ...types, ...args, "--", isFile ? `./${basename(root)}` : "."],
      cwd,
      userHome: settings.userHome,
      signal: call.signal,
      separator: givesNames ? "\0" : "\n",
      onUnreadable(name) {
        if (!paths.isClosed(paths.resolve(name, cwd))) onUnreadable?.(paths.show(join(cwd, name)));
      },
    });
    const links = isThorough && !isFile ? trackLinks(paths, givesNames) : undefined;
    for await (const records of batches) {
      const found: [string, string][] = [];
      for (const record of records) {
        if (!record.startsWith("./")) continue;
        const end = record.indexOf("\0");
        const [name, rest] = end < 0 ? [record.slice(2), ""] : [record.slice(2, end), record.slice(end + 1)];
        const file = absolute + name;
        if (selection?.has(fromTop + name, paths.show(file)) === false || (!isFile && paths.isClosed(file))) continue;
        if (!links?.holdsBack(file, rest)) found.push([file, rest]);
      }
      yield found;
    }
    if (links) yield links.rest();
  }

  async function* fileBatches(scope: SearchScope, call: SearchCall): AsyncGenerator<string[]> {
    for await (const found of walk(scope, ["--files"], call)) yield found.map(([file]) => file);
  }

  return {
    fileBatches,
    async *files(scope, call) {
      for await (const batch of fileBatches(scope, call)) yield* batch;
    },
    async *lines(query, scope, call) {
      const args = [...HIT_FORMAT, "--crlf", ...(scope.flags ?? []), `--regexp=${query}`];
      for await (const found of walk(scope, args, call)) {
        for (const [file, rest] of found) {
          const hit = await parseHit(file, rest);
          if (hit) yield { file: scope.path && isSpill(scope.path) ? scope.path : paths.show(file), ...hit };
        }
      }
    },
  };
}

async function parseHit(file: string, record: string): Promise<Omit<LineHit, "file"> | undefined> {
  const [, line, column, lineStart, text] = /^(\d+):(\d+):(\d+):(.*?)\r?$/s.exec(record) ?? [];
  if (text === undefined) {
    const [, number, around] = /^(\d+)-\d+-(.*?)\r?$/s.exec(record) ?? [];
    return around === undefined ? undefined : { line: Number(number), column: 0, text: around, isContext: true };
  }
  const offset = Number(column) - 1;
  if (offset < MAX_COLUMNS / 2) return { line: Number(line), text, column: headOf(text, offset).length };
  return { line: Number(line), ...(await readAround(file, Number(lineStart) + offset)) };
}

/** The neighbourhood of a hit that lies far into a huge line. */
async function readAround(path: string, offset: number): Promise<Pick<LineHit, "text" | "column">> {
  const reach = MAX_COLUMNS / 2;
  const file = await open(path);
  const { buffer, bytesRead } = await file
    .read(Buffer.alloc(MAX_COLUMNS), 0, MAX_COLUMNS, offset - reach)
    .finally(() => file.close());
  const before = buffer.toString("utf8", 0, reach);
  return { text: before + buffer.toString("utf8", reach, bytesRead).split("\n")[0], column: before.length };
}

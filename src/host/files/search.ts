import { statSync } from "node:fs";
import { open } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { type Call, headOf, ToolError } from "../../core/index.js";
import type { Settings } from "../../settings/settings.js";
import type { Files } from "./files.js";
import { compileGlob } from "./glob.js";
import { trackLinks } from "./links.js";
import type { Paths } from "./paths.js";
import { notFound } from "./regular.js";
import { ripgrep } from "./ripgrep.js";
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
  /** With no slash it matches names at any depth. */
  glob?: string;
  /** Goes through links too, and searches a file that `path` names whatever it holds. A file with several names is given once. */
  isThorough?: boolean;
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
}

export function createSearch({ settings, paths, files }: { settings: Settings; paths: Paths; files: Files }): Search {
  async function* walk(
    { path = ".", glob, isThorough }: SearchScope,
    args: string[],
    call: SearchCall,
  ): AsyncGenerator<[string, string]> {
    const root = await files.locate(path, call);
    const stats = statSync(root, { throwIfNoEntry: false });
    if (!stats) throw notFound(root, path);
    if (!stats.isDirectory() && !stats.isFile()) throw new ToolError(`${path} is neither a folder nor a regular file.`);
    const [cwd, target] = stats.isFile() ? [dirname(root), `./${basename(root)}`] : [root, "."];
    // Not ripgrep's --glob, which would override the ignore rules.
    const isWanted = glob ? compileGlob(glob, { dot: true, basename: !glob.includes("/") }) : () => true;
    const separator = args.includes("--files") ? "\0" : "\n";
    const run = {
      args: ["--null", ...(isThorough ? [stats.isFile() ? "--text" : "--follow"] : []), ...args, "--", target],
      cwd,
      userHome: settings.userHome,
      signal: call.signal,
    };
    const links = isThorough && stats.isDirectory() ? trackLinks(paths, args.includes("--files")) : undefined;
    for await (const record of ripgrep({ ...run, separator })) {
      const [, name = "", rest = ""] = /^\.\/([^\0]*)\0?(.*)$/s.exec(record) ?? [];
      const file = join(cwd, name);
      const isOpen = stats.isFile() || !paths.isClosed(file);
      if (!name || !isOpen || !(isWanted(name) || isWanted(paths.show(file)))) continue;
      if (!links?.holdsBack(file, rest)) yield [file, rest];
    }
    yield* links?.rest() ?? [];
  }

  return {
    async *files(scope, call) {
      for await (const [file] of walk(scope, ["--files"], call)) yield file;
    },
    async *lines(query, scope, call) {
      const args = [...HIT_FORMAT, "--crlf", ...(scope.flags ?? []), `--regexp=${query}`];
      for await (const [file, rest] of walk(scope, args, call)) {
        const [, line, column, lineStart, text] = /^(\d+):(\d+):(\d+):(.*?)\r?$/s.exec(rest) ?? [];
        const name = scope.path && isSpill(scope.path) ? scope.path : paths.show(file);
        if (text === undefined) {
          const [, number, around] = /^(\d+)-\d+-(.*?)\r?$/s.exec(rest) ?? [];
          if (around !== undefined)
            yield { file: name, line: Number(number), column: 0, text: around, isContext: true };
          continue;
        }
        const offset = Number(column) - 1;
        const isShown = offset < MAX_COLUMNS / 2;
        const near = isShown
          ? { text, column: headOf(text, offset).length }
          : await readAround(file, Number(lineStart) + offset);
        yield { file: name, line: Number(line), ...near };
      }
    },
  };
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

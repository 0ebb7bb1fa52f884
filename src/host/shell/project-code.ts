// Whether a command line of the user's settings may run code that a model can write.

import { existsSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { expandTilde } from "../../settings/settings.js";
import { isWithin } from "../files/paths.js";
import type { Host } from "../host.js";
import { foldersOf, programsIn } from "../processes/search-path.js";
import type { Part } from "./analysis/analyse.js";
import { analyseIn } from "./analysis/in-workspace.js";
import { names } from "./analysis/words.js";
import { writableFolders } from "./sandbox/places.js";

/** They take their scripts, plugins or modules from the working folder. */
const RUNNERS =
  /^(npm|pnpm(?! dlx)|yarn(?! dlx)|bun(?! x)|deno task|(uv|poetry|pdm|hatch|pipenv) (.* )?run|cargo|go|make|just|mvnw?|gradlew?|dotnet run|bundle|docker compose)( |$)/;
const INTERPRETERS = /^(node|tsx|ts-node|deno|bun|python[\d.]*|ruby|perl|php|java|(ba|z|da)?sh|source|\.)$/;
const SCRIPT = /\.([cm]?[jt]sx?|py|rb|pl|php|sh|jar|dll|wasm)$/;
/** What hooks use to keep a log, or to tell the user. */
const UTILITIES = names(
  "tee touch mkdir cp mv rm date curl logger notify-send osascript say afplay paplay terminal-notifier",
);

export interface ProjectCode {
  /** It names a program or script that a model can write, or a runner of the project's. */
  isNamed: boolean;
  /** Each part is a utility, or a script of the user's that is named by its path. Formatters and the like load the project's plugins. */
  isRuledOut: boolean;
}

export async function findProjectCode(
  host: Pick<Host, "settings" | "paths" | "programs">,
  command: string,
): Promise<ProjectCode> {
  const { settings, paths, programs } = host;
  const { understood, parts } = await analyseIn(host, command);
  const writable = writableFolders(settings);
  const isOurs = (word: string): boolean =>
    [resolve(settings.cwd, expandTilde(word, settings.userHome)), paths.resolve(word)].some((path) =>
      writable.some((root) => isWithin(root, path)),
    );
  const expand = (word: string): string =>
    word.replace(/^--[\w-]+=|^file:\/\//, "").replace(/^\$\{?HOME\}?(?=\/)/, "~");

  function namesOurs({ argv, exact }: Part): boolean {
    const [program = "", ...args] = argv.map(expand);
    const name = basename(program);
    if (!exact && !program.startsWith("~")) return true;
    const [onPath] = programsIn(foldersOf(settings.env.PATH), program);
    if (program.includes("/") ? isOurs(program) : onPath !== undefined && !programs.find(program)) return true;
    if (RUNNERS.test([name, ...args].join(" "))) return true;
    const [first = ""] = args.filter((arg) => !arg.startsWith("-") && arg !== "run");
    if (INTERPRETERS.test(name)) return isOurs(first) || args.some((arg) => SCRIPT.test(arg) && isOurs(arg));
    if (/^(npx|bunx)$/.test(name) && existsSync(join(settings.cwd, "node_modules/.bin", basename(first)))) return true;
    return (
      /^(npx|bunx|uvx|pipx)$/.test(name) &&
      args.some(
        (arg, at) =>
          (SCRIPT.test(arg) || (/^[./]/.test(arg) && (arg === first || args[at - 1] === "--from"))) && isOurs(arg),
      )
    );
  }

  const isKnown = ({ argv: [program = ""], isOffline }: Part): boolean =>
    isOffline || UTILITIES.includes(program) || program.includes("/") || INTERPRETERS.test(program);
  const isNamed = !understood || parts.some(namesOurs);
  return { isNamed, isRuledOut: !isNamed && parts.every(isKnown) };
}

import { readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import ignore from "ignore";
import { lazy } from "../../core/index.js";
import { locateRepository } from "../git/locate.js";
import { hashOf } from "./state.js";

/** The ignore rules in force in a folder. */
export interface Rules {
  /** Differs whenever the rules do. */
  key: string;
  ignores(path: string, isFolder: boolean): boolean;
}

const NONE: Rules = { key: "none", ignores: () => false };
const MAX_RULES_BYTES = 1e6;

/** The rules that a folder inherits from the repository around it. */
export function rulesAbove(folder: string): Rules {
  const top = locateRepository(folder)?.top;
  if (!top || top === folder) return NONE;
  const parent = dirname(folder);
  const rules = rulesIn(parent, parent === top ? [".git", ".gitignore"] : [".gitignore"], rulesAbove(parent));
  // Someone who works in an ignored folder still wants undo there.
  return rules.ignores(folder, true) ? NONE : rules;
}

/** The rules for a folder that holds these names. As in git, a nested repository inherits none. */
export function rulesIn(folder: string, names: string[], inherited: Rules): Rules {
  const repository = names.includes(".git") ? locateRepository(folder) : undefined;
  const outer = repository?.top === folder ? add(NONE, folder, join(repository.commonDir, "info/exclude")) : inherited;
  return names.includes(".gitignore") ? add(outer, folder, join(folder, ".gitignore")) : outer;
}

function add(outer: Rules, folder: string, file: string): Rules {
  const text = readRules(file);
  if (!text) return outer;
  const matcher = lazy(() => ignore({ ignorecase: false, allowRelativePaths: true }).add(text));
  const start = join(folder, "/").length;
  return {
    key: hashOf([outer.key, folder, text].join("\0")),
    ignores(path, isFolder) {
      const { ignored, unignored } = matcher().test(path.slice(start) + (isFolder ? "/" : ""));
      return ignored || (!unignored && outer.ignores(path, isFolder));
    },
  };
}

function readRules(file: string): string {
  try {
    const stats = statSync(file);
    return stats.isFile() && stats.size <= MAX_RULES_BYTES ? new TextDecoder().decode(readFileSync(file)) : "";
  } catch {
    return "";
  }
}

// The two questions about history that undo puts to git.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { entriesOf } from "../../files/regular.js";
import type { Contents } from "../contents.js";
import type { UndoScope } from "../coverage.js";
import { type Change, textAt } from "../state.js";
import { nameIn } from "./names.js";
import { objectsIn, runGit, vaultOf } from "./vault.js";

interface Asking {
  scope: UndoScope;
  contents: Contents;
  repository: string;
  changes: Change[];
  tracking?: string[];
}

const HASH = /\b(?!0+\b)([0-9a-f]{64}|[0-9a-f]{40})\b/g;
const SUBMODULE_MODE = "0000e000";

/** Whether moving a branch back from `from` to `to` would drop a commit that has been pushed. */
export async function wasPushed(asking: Asking, name: string, to?: string, from?: string): Promise<boolean> {
  const { scope, repository, tracking } = asking;
  const branch = /^refs\/heads\/(.+)/.exec(name)?.[1];
  if (!tracking || !branch || !from) return false;
  // A pull also makes commits that the remote has. Only the logs tell a push from a fetch.
  const pushedTo = (ref: string): string[] =>
    [...textAt(join(repository, "logs", ref)).matchAll(/^\w+ (\w+) .*\tupdate by push$/gm)].map(([, tip = ""]) => tip);
  const remotes = entriesOf(join(repository, "logs/refs/remotes"));
  const own = remotes.flatMap((remote) => pushedTo(`refs/remotes/${remote.name}/${branch}`));
  const tips = [...own, ...tracking.flatMap((ref) => pushedTo(ref).slice(-1))];
  if (tips.includes(from)) return true;
  if (!to || tips.length === 0) return own.length > 0 && !to;

  const objects = [join(repository, "objects"), vaultOf(scope.settings.home, repository)];
  async function countWithout(others: string[]): Promise<string> {
    const input = `${[from, ...others.map((hash) => `^${hash}`)].join("\n")}\n`;
    return String(await runGit(scope, { objects, input }, "rev-list", "--count", "--ignore-missing", "--stdin"));
  }
  const counts = await Promise.all([countWithout([to]), countWithout([to, ...tips])]).catch(() => []);
  return counts[0] !== counts[1];
}

/** The paths of the objects to put back, if a `gc` since the turn has dropped any that the restored state needs. */
export async function missingObjects({ scope, contents, repository, changes }: Asking): Promise<string[]> {
  const needed = changes.flatMap((change) => {
    const { before } = change;
    const isLog = before.kind === "file" && /(^|\/)(logs\/.*|[A-Z_]+_HEAD)$/.test(nameIn(change));
    const text = isLog ? String(contents.read(before)) : before.kind === "git" ? before.value : "";
    return text.startsWith(SUBMODULE_MODE) ? [] : (text.match(HASH) ?? []);
  });
  const hasTables = changes.some((change) => nameIn(change).startsWith("reftable/"));
  if (needed.length === 0 && !hasTables) return [];
  const objects = join(repository, "objects");
  const input = `${[...new Set(needed)].join("\n")}\n`;
  const answer = await runGit(scope, { objects: [objects], input }, "cat-file", "--buffer", "--batch-check").catch(
    () => "missing",
  );
  if (!hasTables && !answer.includes("missing")) return [];
  // Which pack has what is not worth finding out. The next `gc` drops the rest again.
  const kept = objectsIn(vaultOf(scope.settings.home, repository));
  return kept.map((name) => join(objects, name)).filter((path) => !existsSync(path));
}

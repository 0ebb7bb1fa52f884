// Turns the changes to git's files into changes of refs and of index entries.
import { dirname, resolve } from "node:path";
import { lazy } from "../../../core/index.js";
import { isWithin } from "../../files/paths.js";
import { entriesOf } from "../../files/regular.js";
import type { Contents } from "../contents.js";
import { ABSENT, type Change, type FileState, groupBy, textAt } from "../state.js";
import type { Tree } from "../tree.js";
import { compareIndexes, parseIndex } from "./index-file.js";
import {
  branchOf,
  checkoutOf,
  isIndexName,
  isRefName,
  isWellPacked,
  nameIn,
  packedRefs,
  refValue,
  valuePath,
} from "./names.js";

interface Sources {
  contents: Contents;
  /** As it was before these changes. */
  tree: Tree;
  roots: string[];
}

const SIDES = ["before", "after"] as const;
type Side = (typeof SIDES)[number];

export function withGitValues(changes: Change[], sources: Sources): Change[] {
  const inGit = [...groupBy(changes, ({ repository }) => repository)].flatMap(([repository, own]) =>
    translate(repository, own, sources).filter(isOursIn(repository, sources.roots)),
  );
  return changes.filter(({ repository }) => !repository).concat(inGit);
}

function translate(repository: string, changes: Change[], { contents, tree }: Sources): Change[] {
  const byName = new Map(changes.map((change) => [nameIn(change), change]));
  const kept: Change[] = [];
  const refs = new Set<string>();

  function bytesOf(name: string, side: Side): Buffer | undefined {
    const state = byName.get(name)?.[side] ?? tree.stateAt(`${repository}/${name}`);
    return state.kind === "file" ? contents.read(state) : undefined;
  }
  const textOf = (name: string, side: Side): string | undefined => bytesOf(name, side)?.toString("latin1");

  function add(name: string, values: (string | undefined)[], source?: Change): void {
    const [before = ABSENT, after = ABSENT] = values.map(
      (value): FileState => (value ? { kind: "git", value } : ABSENT),
    );
    if (values[0] !== values[1])
      kept.push({ path: valuePath(repository, name), before, after, repository, isLate: source?.isLate });
  }

  function addIndex(name: string, change: Change): void {
    const [before, after] = SIDES.map((side) => parseIndex(bytesOf(name, side) ?? Buffer.alloc(0)));
    if (!before || !after) return void kept.push(change);
    const [was, is] = compareIndexes(before, after);
    for (const key of new Set([...was.keys(), ...is.keys()]))
      add(`${name}/${key}`, [was.get(key), is.get(key)], change);
  }

  const packedOn = (side: Side) => lazy(() => packedRefs(textOf("packed-refs", side) ?? ""));
  const packed = { before: packedOn("before"), after: packedOn("after") };
  const gitValue = (name: string, side: Side): string | undefined =>
    refValue(textOf(name, side), () => packed[side]().get(name));

  for (const [name, change] of byName) {
    const kinds = [change.before.kind, change.after.kind];
    const isPlain = kinds.includes("file") && !kinds.includes("link") && !kinds.includes("unsaved");
    if (!isPlain) kept.push(change);
    else if (isRefName(name)) refs.add(name);
    else if (isIndexName(name)) addIndex(name, change);
    else if (name !== "packed-refs" || !SIDES.every((side) => isWellPacked(textOf(name, side) ?? "")))
      kept.push(change);
    else for (const ref of [...packed.before().keys(), ...packed.after().keys()]) if (isRefName(ref)) refs.add(ref);
  }
  for (const name of refs)
    add(name, [gitValue(name, "before"), gitValue(name, "after")], byName.get(name) ?? byName.get("packed-refs"));
  return kept;
}

/** Others work in a repository's other working trees meanwhile. Of theirs, only what was destroyed counts. */
function isOursIn(repository: string, roots: string[]): (change: Change) => boolean {
  const linked = entriesOf(`${repository}/worktrees`).map(({ name }) => `worktrees/${name}/`);
  if (linked.length === 0) return () => true;
  const topOf = (prefix: string): string =>
    dirname(prefix ? resolve(repository, prefix, textAt(`${repository}/${prefix}gitdir`).trim()) : repository);
  const workspace = roots.filter((root) => root !== repository);
  const distance = (prefix: string): number => {
    const top = topOf(prefix);
    return Math.max(
      ...workspace.map((root) => (isWithin(root, top) ? Infinity : isWithin(top, root) ? top.length : 0)),
    );
  };
  const all = ["", ...linked].filter((prefix) => textAt(`${repository}/${prefix}HEAD`));
  // Those inside the workspace are ours, and the nearest one around it.
  const nearest = Math.max(1, ...all.map(distance));
  const others = all.filter((prefix) => distance(prefix) < nearest);
  const branches = others.map((prefix) => branchOf(textAt(`${repository}/${prefix}HEAD`)));
  return (change) => {
    const name = nameIn(change);
    const isTheirBranch = change.after.kind !== "absent" && branches.includes(name.replace(/^logs\//, ""));
    return !isTheirBranch && !others.includes(checkoutOf(name) ?? "shared");
  };
}

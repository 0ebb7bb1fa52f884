// What the paths in a repository's data mean.
//
// Git moves a ref between its own file and `packed-refs`, and rewrites the index when nothing is staged. So a turn
// records values, not those files, under paths that no file can have: `.git//refs/heads/main`, `.git//index/0/a.txt`.
import { type Change, statsAt, textAt } from "../state.js";

/** A linked working tree has its own HEAD and index, under this prefix. */
const CHECKOUT = /^worktrees\/[^/]+\//;
const INDEX_ENTRY = /^((?:worktrees\/[^/]+\/)?index)\/(.*)$/s;
/** What git keeps for one working tree, as against the whole repository. */
const OWN = /^([A-Z_]+|index(\/.*)?|logs\/HEAD|(rebase-merge|rebase-apply|sequencer)(\/.*)?)$/s;
/** What a fetch adds, or may need from then on. Only its loss is taken back. */
const FETCHED = /^(objects(\/|$)|lfs(\/|$)|(logs\/)?refs\/remotes(\/|$)|FETCH_HEAD$|shallow$)/;
/** Git's notes to itself, which are restored if they can be, and never named. */
const NOTES =
  /^(logs\/(?!refs\/stash$)|objects\/(?!info\/alternates$)|info\/refs$|gc\.|sharedindex\.|(ORIG_HEAD|FETCH_HEAD|AUTO_MERGE|COMMIT_EDITMSG)$)|\.lock$/;

const REF_VALUE = /^([0-9a-f]{40}|[0-9a-f]{64}|ref: refs\/.+)$/;
const PACKED_LINE = /^(# pack-refs with:[ \w-]*|\^[0-9a-f]{40,64}|[0-9a-f]{40,64} refs\/[^\0- ]+)$/;

export const valuePath = (repository: string, name: string): string => `${repository}//${name}`;

/** Its path inside the repository's data, or the name of its ref. */
export function nameIn({ path, repository = "" }: Change): string {
  return path.slice(repository.length).replace(/^\/+/, "");
}

export function isValue({ before, after }: Change): boolean {
  return before.kind === "git" || after.kind === "git";
}

export function isRefName(name: string): boolean {
  const inCheckout = name.replace(CHECKOUT, "");
  return (inCheckout === "HEAD" || inCheckout.startsWith("refs/")) && !/\.\.|\/\/|\/\.|\.lock$|\/$/.test(name);
}

export const isIndexName = (name: string): boolean => name.replace(CHECKOUT, "") === "index";

/** The index that an entry's name lies in, and its key there. */
export function splitEntry(name: string): { index: string; key: string } | undefined {
  const [, index, key = ""] = INDEX_ENTRY.exec(name) ?? [];
  return index ? { index, key } : undefined;
}

/** The prefix of the working tree that a name belongs to: empty for the main one, undefined if all share it. */
export function checkoutOf(name: string): string | undefined {
  return CHECKOUT.exec(`${name}/`)?.[0] ?? (OWN.test(name) ? "" : undefined);
}

export function isNote(change: Change): boolean {
  const { before, after } = change;
  if (before.kind === "object" || isValue(change)) return false;
  if (nameIn(change).startsWith("objects/") && isHarm(change)) return false;
  return before.kind === "folder" || after.kind === "folder" || NOTES.test(nameIn(change).replace(CHECKOUT, ""));
}

/** Whether the turn made the repository, or did away with it. */
function isWhole(changes: Change[]): boolean {
  const head = changes.find((change) => isValue(change) && nameIn(change) === "HEAD");
  return head?.before.kind === "absent" || head?.after.kind === "absent";
}

/** What no fetch does: git gives a ref a value that it can read, and writes only its logs in place. */
function isHarm(change: Change): boolean {
  const { before, after } = change;
  if (after.kind === "git") return !REF_VALUE.test(after.value);
  const isInPlace = before.kind === "file" && after.kind === "file" && before.ino === after.ino;
  return isInPlace && !/^(logs\/|FETCH_HEAD$)/.test(nameIn(change));
}

/** Those of one repository's changes that undo takes back. */
export function takenBack(changes: Change[]): Change[] {
  const isAll = isWhole(changes);
  return changes.filter((change) => {
    const { before, after } = change;
    const name = nameIn(change);
    // A lock that was gone when the call ended had served its turn, and would now stop git.
    if (name.endsWith(".lock") && !isValue(change)) return before.kind === "absent";
    if (isAll || !FETCHED.test(name) || isHarm(change)) return true;
    return after.kind === "absent"
      ? !isNote(change) || !/^(objects\/(info|pack)\/|FETCH)/.test(name)
      : before.kind === "object";
  });
}

export function packedRefs(text: string): Map<string, string> {
  const lines = text.matchAll(/^([0-9a-f]+) (refs\/.+)$/gm);
  return new Map([...lines].map(([, value = "", name = ""]) => [Buffer.from(name, "latin1").toString(), value]));
}

/** Whether git could have written this `packed-refs`. */
export function isWellPacked(text: string): boolean {
  const lines = text.split("\n");
  return lines.pop() === "" && lines.every((line) => PACKED_LINE.test(line));
}

/** A ref's own file hides its packed value, even when it is empty. */
export function refValue(loose: string | undefined, packed: () => string | undefined): string | undefined {
  return loose === undefined ? packed() : loose.trim() || (packed() && " ");
}

/** The branch that a HEAD of this value is on. */
export function branchOf(head = ""): string | undefined {
  return /^ref: (.+)/.exec(Buffer.from(head, "latin1").toString())?.[1];
}

/** Reads a repository's refs as they are on the disk. */
export function refsOnDisk(repository: string): { packed: Map<string, string>; get(name: string): string | undefined } {
  const packed = packedRefs(textAt(`${repository}/packed-refs`));
  function get(name: string): string | undefined {
    const path = `${repository}/${name}`;
    return refValue(statsAt(path)?.isFile() ? textAt(path) : undefined, () => packed.get(name));
  }
  return { packed, get };
}

/** As a user would say it. */
export function describeName(name: string): string {
  if (/^(logs\/)?refs\/stash$/.test(name)) return "stash";
  if (name.startsWith("reftable/")) return "refs";
  return (splitEntry(name)?.index ?? name)
    .replace(/^worktrees\/([^/]+).*/, "worktree $1")
    .replace(/^(rebase-(merge|apply)\/.*|REBASE_HEAD)$/, "rebase")
    .replace(/^MERGE_(HEAD|MODE|MSG)$/, "merge")
    .replace(/^objects\/.*/, "objects")
    .replace(/^refs\/heads\//, "branch ")
    .replace(/^refs\/tags\//, "tag ")
    .replace(/^refs\/remotes\//, "");
}

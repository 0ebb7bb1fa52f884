import { accessSync, constants, lstatSync, rmSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { type Call, codeOf, createQueue, type FileDiff, messageOf, ToolError } from "../../core/index.js";
import type { Secrets } from "../secrets/secrets.js";
import { withLocks } from "../store/lock.js";
import type { Store } from "../store/store.js";
import type { Undo } from "../undo/undo.js";
import { appendWhole, writeAtomically } from "./atomic.js";
import { holds } from "./bytes.js";
import { diffOf } from "./diff.js";
import type { Edit, Swap } from "./edit.js";
import { EVERY_LINE, type LineRange } from "./ledger.js";
import { NEAREST_LINES } from "./miss.js";
import { refuseStandIns, refuseUnseenLoss, seenAfter } from "./omissions.js";
import type { Paths } from "./paths.js";
import { MAX_EDIT_BYTES, readRegular, readWhole, SAMPLE_BYTES, tooLarge } from "./regular.js";
import { containerOf } from "./signatures.js";
import type { Spills } from "./spills.js";
import { parseTextFile } from "./text-file.js";
import { follow, type ReadParts, seenInSearch } from "./unread.js";

export interface FilesParts {
  /** Handloom's own folder, which holds the locks. */
  home: string;
  paths: Paths;
  spills: Spills;
  store: Store;
  secrets: Secrets;
  undo(): Promise<Undo>;
}

export interface Writer {
  /** Applies all the edits or none, where undo can take them back. */
  write(edits: (Edit | Swap)[], call: Call): Promise<FileDiff[]>;
  /** The diff that `write` would make. */
  preview(edits: Edit[]): Promise<string>;
  /** Gives what `work` changes in files that the call has just written. The model is to be shown that, and may then edit them. */
  follow(names: string[], call: Call, work: () => Promise<void>): Promise<FileDiff[]>;
}

/** One file's bytes before and after. Undefined means no file. */
interface Step {
  path: string;
  before?: Buffer;
  after?: Buffer;
  mode?: number;
  /** All that is new, if the change is an append. */
  appended?: Buffer;
  /** The lines of the result that the model knows, if it has read the file. */
  seen?: LineRange[];
  diff: FileDiff;
}

const FOR_A_DOCUMENT = "Write to another file. If it is RTF, read_file with raw=true lets you change its source.";

/** This process's writes keep their order. Other processes' are kept apart by locks. */
const inTurn = createQueue();

export function createWriter(parts: FilesParts & ReadParts): Writer {
  const { home, paths, ledger, secrets, undo, encodings } = parts;

  async function plan(edit: Edit, call?: Call): Promise<Step[]> {
    const { path: name, blind, span, moveTo } = edit;
    const path = paths.resolve(name);
    const before = readWhole(path, name);
    let seen = before && call ? await ledger.check(call.turn.session, path, before) : EVERY_LINE;
    if (!blind && typeof seen === "string" && before && containerOf(before))
      throw new ToolError(`${name} is a document or an archive, which plain text would ruin. ${FOR_A_DOCUMENT}`);
    if (!blind && typeof seen === "string" && before && call)
      seen = await seenInSearch(edit, before, seen, call, parts);

    const file = await parseTextFile(before ?? Buffer.alloc(0), name, encodings.get(path));
    const text = changeText(edit, before && file.text, call && !paths.mayRead(path));
    const mask = text && secrets.lostSecret(file.text, text);
    if (mask) {
      throw new ToolError(
        `${mask} stands for a secret, and must not be saved over it. Use edit_file on the other lines.`,
      );
    }
    if (text !== undefined && !blind) {
      refuseStandIns(name, file.text, text);
      if (span === "whole" && typeof seen !== "string") refuseUnseenLoss(name, file.text, text, seen);
    }
    const after = text === undefined ? undefined : file.encode(text);
    if (after && after.length > MAX_EDIT_BYTES) throw tooLarge(name);
    const oldMode = before && statSync(path).mode;
    const mode = modeFor(oldMode, file.text, text);
    const isAppend = span === "end" && before && mode === oldMode && isSame(before, after?.subarray(0, before.length));
    const step = {
      ...{ path, before, after, mode },
      appended: isAppend ? after?.subarray(before.length) : undefined,
      seen: typeof seen === "string" ? undefined : seenAfter(file.text, text ?? "", seen),
    };
    const diff = diffOf(paths.show(paths.resolve(moveTo ?? name)), file.text, text ?? "");
    if (text === undefined || moveTo) refuseLink(name);
    if (!moveTo || paths.resolve(moveTo) === path) return [{ ...step, diff }];

    if (readWhole(paths.resolve(moveTo), moveTo))
      throw new ToolError(`${moveTo} exists. Delete it first, or pick another name.`);
    return [
      { ...step, path: paths.resolve(moveTo), before: undefined, diff },
      { ...step, after: undefined, diff: diffOf(paths.show(path), file.text, "") },
    ];
  }

  function planSwap({ path: name, before, after, mode }: Swap): Step[] {
    const path = paths.resolve(name);
    requireUnchanged(path, name, before);
    if (!after) refuseLink(name);
    const [from, to] = [before, after].map((bytes) => (bytes?.includes(0) ? "" : bytes?.toString()));
    return [{ path, before, after, mode, diff: diffOf(paths.show(path), from ?? "", to ?? "") }];
  }

  function refuseLink(name: string): void {
    if (!lstatSync(join(paths.resolve(dirname(name)), basename(name)), { throwIfNoEntry: false })?.isSymbolicLink())
      return;
    throw new ToolError(`${name} is a link. Use rm or mv in the shell, so that its target stays.`);
  }

  async function planAll(edits: (Edit | Swap)[], call?: Call): Promise<Step[]> {
    const plans = await Promise.allSettled(
      edits.map(async (edit) => ("change" in edit ? plan(edit, call) : planSwap(edit))),
    );
    // Each refusal may show lines that then count as read, so none is left out.
    const faults = plans.flatMap((each) => (each.status === "rejected" ? [each.reason] : []));
    if (faults.length > 0) throw faults.length === 1 ? faults[0] : new ToolError(faults.map(messageOf).join("\n"));
    const steps = plans.flatMap((each) => (each.status === "fulfilled" ? each.value : []));
    const twice = steps.find((step, index) => steps.findIndex(({ path }) => path === step.path) < index);
    if (twice) throw new ToolError(`${paths.show(twice.path)} is changed twice. Put all its changes in one section.`);
    return steps;
  }

  async function commit(edits: (Edit | Swap)[], allowed: string[], call: Call): Promise<FileDiff[]> {
    const steps = await planAll(edits, call);
    if (steps.some(({ path }) => !allowed.includes(path)))
      throw new ToolError("A link changed during the call. Try again.");
    const changed = steps.filter(
      ({ path, before, after, mode }) => !isSame(before, after) || (before && mode !== statSync(path).mode),
    );
    call.signal.throwIfAborted();
    const plan = new Map(steps.map(({ path, after }) => [path, after]));
    await (await undo()).track(call.turn, allowed, () => applyAll(changed, paths), { plan });
    for (const { path, after, seen } of steps) {
      if (after && seen) await ledger.noteWritten(call.turn.session, path, after, seen);
    }
    return steps.map(({ diff }) => diff);
  }

  return {
    async write(edits, call) {
      const writes = edits
        .flatMap((edit) => ("moveTo" in edit && edit.moveTo ? [edit.path, edit.moveTo] : [edit.path]))
        .map((name) => paths.resolve(name));
      await call.authorize({ writes });
      const locks = { home, kind: "file", keys: writes, signal: call.signal } as const;
      return inTurn(() => withLocks(locks, () => commit(edits, writes, call)));
    },
    follow: (names, call, work) => follow(names, call, work, parts),
    preview: async (edits) => (await planAll(edits)).map(({ diff }) => `${diff.path}\n${diff.diff}`).join("\n"),
  };
}

/** A miss quotes the nearest lines, which is a read. */
function changeText({ change }: Edit, text: string | undefined, isHidden?: boolean): string | undefined {
  try {
    return change(text);
  } catch (error) {
    if (!isHidden || !(error instanceof ToolError)) throw error;
    throw new ToolError(error.message.replace(NEAREST_LINES, "The file is closed to reading, so no lines are shown."));
  }
}

function isSame(one?: Buffer, other?: Buffer): boolean {
  return one && other ? one.equals(other) : one === other;
}

function requireUnchanged(path: string, name: string, before?: Buffer): void {
  const now = readRegular(path, name, SAMPLE_BYTES);
  if (now && before ? !holds(now, before) : now || before)
    throw new ToolError(`${name} has changed meanwhile, so nothing was written. Read it again.`);
}

/** Gaining a shebang earns the run bit, for whoever may read the file. */
function modeFor(old: number | undefined, before: string, after = ""): number | undefined {
  if (!after.startsWith("#!") || after.startsWith("#![") || before.startsWith("#!")) return old;
  return old === undefined ? 0o755 : old | ((old & 0o444) >> 2);
}

async function applyAll(steps: Step[], { show }: Paths): Promise<void> {
  async function put({ path, before, after, mode, appended }: Step): Promise<void> {
    // An editor, or any other program, takes none of our locks.
    const check = (): void => requireUnchanged(path, show(path), before);
    if (appended) return appendWhole(path, appended);
    if (after) return writeAtomically(path, after, mode, check);
    check();
    rmSync(path, { force: true });
  }
  // A rename would replace a read-only file without complaint.
  for (const { path, before } of steps) if (before) accessSync(path, constants.W_OK);
  const done: Step[] = [];
  try {
    for (const step of steps) {
      await put(step);
      done.push(step);
    }
  } catch (error) {
    for (const step of done.reverse())
      await put({ ...step, before: step.after, after: step.before, appended: undefined });
    if (codeOf(error) !== "ENOSPC" && codeOf(error) !== "EDQUOT") throw error;
    const path = steps[done.length]?.path;
    throw new ToolError(`Nothing was written: the disk that holds ${path} is full. Free some space, then try again.`);
  }
}

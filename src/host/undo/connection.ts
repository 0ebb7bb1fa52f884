// Opens the archive when it is needed, and again when it has been damaged, replaced or deleted.
import { HandloomError, race } from "../../core/index.js";
import type { Waiters } from "../store/waiting.js";
import { identityOf, isDamage, openArchive, setAside } from "./archive.js";
import { type CheckpointParts, type Checkpoints, createCheckpoints } from "./checkpoints.js";
import { createContents } from "./contents.js";
import { createRecorder, type Recorder } from "./recorder.js";

export interface OpenArchive extends CheckpointParts {
  checkpoints: Checkpoints;
  recorder: Recorder;
}

export interface ArchiveConnection {
  /** A damaged archive is set aside. With someone to `warn` of that, `work` then runs on a new one. */
  use<T>(work: (archive: OpenArchive) => T | Promise<T>, warn?: (text: string) => void): Promise<T>;
  /** Undefined unless it is open. */
  current(): Promise<OpenArchive | undefined>;
  /** Stops a checkpoint that is under way. What it leaves, the next one files. */
  close(): Promise<void>;
}

const CLOSE_GRACE_MS = 3000;

export function connect(
  parts: Pick<CheckpointParts, "scope" | "roots" | "jobs" | "onFiled">,
  waiters?: Waiters,
): ArchiveConnection {
  const { home } = parts.scope.settings;
  const inFlight = new Set<Promise<unknown>>();
  let opening: Promise<OpenArchive & { identity?: number; stop: AbortController }> | undefined;

  async function open(): NonNullable<typeof opening> {
    const db = await openArchive(home, waiters).catch((error) => {
      opening = undefined;
      throw error;
    });
    const stop = new AbortController();
    const archive = { ...parts, db, contents: createContents(db), signal: stop.signal };
    const checkpoints = createCheckpoints(archive);
    const recorder = createRecorder(archive, checkpoints);
    return { ...archive, checkpoints, recorder, stop, identity: identityOf(home) };
  }

  async function close(): Promise<void> {
    const closing = opening;
    opening = undefined;
    const archive = await closing?.catch(() => undefined);
    archive?.stop.abort(new HandloomError("Undo's archive was closed."));
    await race(Promise.allSettled(inFlight), { late: CLOSE_GRACE_MS });
    archive?.checkpoints.close();
    archive?.db.close();
  }

  const use: ArchiveConnection["use"] = async (work, warn) => {
    let identity: number | undefined;
    try {
      identity = identityOf(home);
      if (opening && (await opening).identity !== identityOf(home)) await close();
      opening ??= open();
      const working = opening.then(work);
      inFlight.add(working);
      return await working.finally(() => inFlight.delete(working));
    } catch (error) {
      if (!isDamage(error) || identity === undefined) throw error;
      const text = setAside(home, identity);
      await close();
      if (!warn) throw new HandloomError(text, { cause: error });
      warn(text);
      return use(work);
    }
  };

  return { use, current: async () => opening?.catch(() => undefined), close };
}

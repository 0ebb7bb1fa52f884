// Waiting for a database that another program has locked, without holding the thread.
import { setTimeout as sleep } from "node:timers/promises";
import { createRegister, formatDuration, HandloomError, info, type Notice, type Turn } from "../../core/index.js";

export const MAX_LOCK_WAIT_MS = 30_000;
/** Processes that take turns at writing never wait this long, so until then a wait is neither shown nor given up. */
export const QUIET_MS = 1000;
const MAX_PAUSE_MS = 20;

export const describeLock = (file: string): string =>
  `${file} is locked by another program. Let that one finish, or end it, and try again.`;

/** Thrown by work that has changed nothing yet. */
export class LockedError extends HandloomError {}

type Listener = Pick<Turn, "signal" | "emit">;

/** The turns and calls that are under way. They hear of a long wait, which ends once all of them are cancelled. */
export interface Waiters {
  during<T>(listener: Listener, work: () => Promise<T>): Promise<T>;
  tell(notice: Notice): void;
  haveLeft(): boolean;
}

let isStopping = false;

/** For a process that has been told to stop. */
export function stopWaitingForLocks(): void {
  isStopping = true;
}

/** `notify` is told while nothing is under way. */
export function createWaiters(notify: (notice: Notice) => void = () => {}): Waiters & { close(): void } {
  const listeners = createRegister<Listener>();
  let isClosed = false;
  return {
    async during(listener, work) {
      const remove = listeners.add(listener);
      try {
        return await work();
      } finally {
        remove();
      }
    },
    tell: (notice) => (listeners.list()[0]?.emit ?? notify)(notice),
    haveLeft() {
      const waiting = listeners.list();
      return isClosed || (waiting.length > 0 && waiting.every(({ signal }) => signal.aborted));
    },
    close() {
      isClosed = true;
    },
  };
}

export type Retry = <T>(attempt: () => T | Promise<T>) => Promise<T>;

/** Repeats attempts that meet a lock on one file. They keep their order, and share one limit of time. */
export function createRetry(file: string, waiters?: Waiters): Retry {
  let lock: { since: number; seenAt: number; isTold?: boolean } | undefined;
  let last: Promise<unknown> | undefined;

  function pause(error: unknown, tries: number): Promise<void> {
    if (!(error instanceof LockedError)) throw error;
    const now = performance.now();
    // An old sighting says nothing about this lock.
    if (!lock || (tries === 1 && now - lock.seenAt > QUIET_MS)) lock = { since: now, seenAt: now };
    lock.seenAt = now;
    if (now - lock.since > QUIET_MS) {
      if (now - lock.since > MAX_LOCK_WAIT_MS || isStopping || waiters?.haveLeft()) throw error;
      const text = `Waiting up to ${formatDuration(MAX_LOCK_WAIT_MS)} for ${file}, which another program has locked.`;
      if (!lock.isTold) waiters?.tell(info(text));
      lock.isTold = true;
    }
    return sleep(Math.random() * Math.min(tries, MAX_PAUSE_MS));
  }

  async function repeat<T>(attempt: () => T | Promise<T>): Promise<T> {
    for (let tries = 1; ; tries++) {
      try {
        const result = await attempt();
        lock = undefined;
        return result;
      } catch (error) {
        await pause(error, tries);
      }
    }
  }

  function inLine<T>(attempt: () => T | Promise<T>): Promise<T> {
    const mine = Promise.resolve(last).then(() => repeat(attempt));
    const leave = (): void => {
      if (last === settled) last = undefined;
    };
    const settled = mine.then(leave, leave);
    last = settled;
    return mine;
  }

  return async (attempt) => {
    if (last) return inLine(attempt);
    try {
      return await attempt();
    } catch (error) {
      if (error instanceof LockedError) return inLine(attempt);
      throw error;
    }
  };
}

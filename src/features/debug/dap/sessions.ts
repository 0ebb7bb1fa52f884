import { formatDuration, plural, ToolError } from "../../../core/index.js";
import type { Host } from "../../../host/host.js";
import type { DebugSession } from "./session.js";
import type { DebugPlan } from "./start.js";

/** Sessions that have ended hold no process. A few are kept, to tell how they ended and what they printed. */
const KEPT_ENDED = 4;

export interface Numbered {
  id: number;
  session: DebugSession;
}

export interface DebugSessions {
  list(): Numbered[];
  start(plan: DebugPlan, signal: AbortSignal): Promise<number>;
  /** Works with a session, by default the newest. It is not idle meanwhile. */
  use<T>(id: number | undefined, work: (found: Numbered) => Promise<T>): Promise<T>;
  forget(id: number): void;
  close(): Promise<void>;
}

interface Entry extends Numbered {
  users: number;
  idle?: NodeJS.Timeout;
}

export function createSessions(host: Host): DebugSessions {
  const { max_sessions: most, idle_timeout: idleMs } = host.settings.debug;
  const entries = new Map<number, Entry>();
  const starting = new Set<Promise<DebugSession>>();
  const closing = new AbortController();
  const list = (): Entry[] => [...entries.values()];
  let lastId = 0;

  function find(id?: number): Entry {
    const entry = id === undefined ? list().at(-1) : entries.get(id);
    if (entry) return entry;
    if (entries.size === 0) throw new ToolError('There is no debug session. Begin one with action "start".');
    throw new ToolError(`There is no session ${id}. There are: ${[...entries.keys()].join(", ")}.`);
  }

  function makeRoom(): void {
    const ended = list().filter(({ session }) => session.state.is === "ended");
    for (const { id } of ended.slice(0, -KEPT_ENDED)) entries.delete(id);
    if (entries.size + starting.size - Math.min(ended.length, KEPT_ENDED) < most) return;
    throw new ToolError(`The limit is ${plural(most, "live debug session")}. End one with action "disconnect".`);
  }

  return {
    list,
    async start(plan, signal) {
      makeRoom();
      const stop = AbortSignal.any([signal, closing.signal]);
      const started = import("./start.js").then(({ startSession }) => startSession(plan, host, stop));
      starting.add(started);
      const session = await started.finally(() => starting.delete(started));
      const id = ++lastId;
      entries.set(id, { id, session, users: 0 });
      return id;
    },
    async use(id, work) {
      const entry = find(id);
      clearTimeout(entry.idle);
      entry.users++;
      try {
        return await work(entry);
      } finally {
        const reap = (): void => void entry.session.close(`was ended after ${formatDuration(idleMs)} unused`);
        if (--entry.users === 0 && idleMs > 0) entry.idle = setTimeout(reap, idleMs).unref();
      }
    },
    forget: (id) => void entries.delete(id),
    async close() {
      closing.abort();
      await Promise.allSettled(starting);
      await Promise.all(list().map(({ session }) => session.close("was ended with Handloom")));
    },
  };
}

import { EventEmitter, once } from "node:events";
import { MAX_WAIT, unlessAborted } from "../../../core/index.js";

/** A worker or a connection. It does not keep the process alive: the pool does, while it is in use. */
export interface Member {
  isAlive(): boolean;
  /** Also stops whatever it is doing. */
  close(): Promise<void>;
}

export interface PoolSpec<T extends Member> {
  /** Specs with the same key share one pool. */
  key: string;
  open(): T;
  /** How many are in use at once. Further users wait. */
  size: number;
  /** When an unused member is closed. */
  idleMs?: number;
}

interface Pool {
  busy: Set<Member>;
  idle: Map<Member, NodeJS.Timeout>;
  events: EventEmitter;
}

const IDLE_MS = 60_000;

export interface Pools {
  /** Lends a member to `work`. An abort closes the member, which is the one sure way to stop it. */
  borrow<T extends Member, Result>(
    spec: PoolSpec<T>,
    signal: AbortSignal,
    work: (member: T) => Promise<Result>,
  ): Promise<Result>;
  close(): Promise<void>;
}

export function createPools(): Pools {
  const pools = new Map<string, Pool>();
  return {
    async borrow({ key, open, size, idleMs = IDLE_MS }, signal, work) {
      const pool = pools.get(key) ?? {
        busy: new Set(),
        idle: new Map(),
        events: new EventEmitter().setMaxListeners(0),
      };
      pools.set(key, pool);
      while (pool.busy.size >= size && !signal.aborted) await once(pool.events, "free", { signal }).catch(() => {});
      signal.throwIfAborted();

      const member = (takeIdle(pool) as ReturnType<typeof open> | undefined) ?? open();
      pool.busy.add(member);
      const keepAlive = setTimeout(() => {}, MAX_WAIT);
      try {
        return await unlessAborted(work(member), signal);
      } finally {
        if (signal.aborted || !member.isAlive()) await member.close();
        else pool.idle.set(member, setTimeout(() => retire(pool, member), idleMs).unref());
        clearTimeout(keepAlive);
        pool.busy.delete(member);
        pool.events.emit("free");
      }
    },
    async close() {
      const retiring = (pool: Pool): Promise<void>[] =>
        [...pool.busy, ...pool.idle.keys()].map((each) => retire(pool, each));
      await Promise.all([...pools.values()].flatMap(retiring));
    },
  };
}

function takeIdle({ idle }: Pool): Member | undefined {
  for (const [member, timer] of idle) {
    clearTimeout(timer);
    idle.delete(member);
    if (member.isAlive()) return member;
  }
  return undefined;
}

function retire({ idle }: Pool, member: Member): Promise<void> {
  clearTimeout(idle.get(member));
  idle.delete(member);
  return member.close();
}

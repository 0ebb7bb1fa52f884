import { EventEmitter, once } from "node:events";

/** A worker or a connection. It does not keep the process alive: the pool does, while it is in use. */
export interface Member {
  isAlive(): boolean;
  /** Also stops whatever it is doing. */
  close(): Promise<void>;
}

export interface PoolSpec<T extends Member> {
  /** Specs with the same key share one pool for each owner, which is usually the host. */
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

export const FOREVER_MS = 2 ** 31 - 1;
const IDLE_MS = 60_000;

const poolsOfOwner = new WeakMap<object, Map<string, Pool>>();

/** Lends a member to `work`. An abort closes the member, which is the one sure way to stop it. */
export async function borrow<T extends Member, Result>(
  owner: object,
  { key, open, size, idleMs = IDLE_MS }: PoolSpec<T>,
  signal: AbortSignal,
  work: (member: T) => Promise<Result>,
): Promise<Result> {
  const pool = poolFor(owner, key);
  while (pool.busy.size >= size && !signal.aborted) await once(pool.events, "free", { signal }).catch(() => {});
  signal.throwIfAborted();

  const member = (takeIdle(pool) as T | undefined) ?? open();
  pool.busy.add(member);
  const keepAlive = setTimeout(() => {}, FOREVER_MS);
  try {
    return await unlessAborted(work(member), signal);
  } finally {
    if (signal.aborted || !member.isAlive()) await member.close();
    else pool.idle.set(member, setTimeout(() => retire(pool, member), idleMs).unref());
    clearTimeout(keepAlive);
    pool.busy.delete(member);
    pool.events.emit("free");
  }
}

export async function closePools(owner: object): Promise<void> {
  const pools = [...(poolsOfOwner.get(owner)?.values() ?? [])];
  await Promise.all(pools.flatMap((pool) => [...pool.busy, ...pool.idle.keys()].map((each) => retire(pool, each))));
}

function poolFor(owner: object, key: string): Pool {
  const pools = poolsOfOwner.get(owner) ?? new Map<string, Pool>();
  const pool = pools.get(key) ?? { busy: new Set(), idle: new Map(), events: new EventEmitter().setMaxListeners(0) };
  poolsOfOwner.set(owner, pools.set(key, pool));
  return pool;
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

function unlessAborted<Result>(work: Promise<Result>, signal: AbortSignal): Promise<Result> {
  return new Promise((resolve, reject) => {
    const onAbort = (): void => reject(signal.reason);
    signal.addEventListener("abort", onAbort);
    work.then(resolve, reject).finally(() => signal.removeEventListener("abort", onAbort));
  });
}

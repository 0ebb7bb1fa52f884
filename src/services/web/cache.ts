export interface Cache<Value> {
  get(key: string): Value | undefined;
  set(key: string, value: Value, cost: { size: number; ttlMs?: number }): void;
}

/** Keeps values in memory until they expire, or until newer ones need the room. The newest always stays. */
export function createCache<Value>(maxSize: number): Cache<Value> {
  const entries = new Map<string, { value: Value; size: number; expires: number }>();
  let total = 0;

  function remove(key: string): void {
    total -= entries.get(key)?.size ?? 0;
    entries.delete(key);
  }

  return {
    get(key) {
      const entry = entries.get(key);
      return entry && entry.expires > Date.now() ? entry.value : undefined;
    },
    set(key, value, { size, ttlMs = Infinity }) {
      remove(key);
      entries.set(key, { value, size: size + key.length, expires: Date.now() + ttlMs });
      total += size + key.length;
      for (const oldest of entries.keys()) {
        if (total <= maxSize || oldest === key) return;
        remove(oldest);
      }
    },
  };
}

// Says where a tree may have changed, so that a checkpoint need not look anywhere else. It is used on Linux only:
// inotify queues an event before the call that caused it returns, so a turn of the event loop delivers them all.
import { type FSWatcher, readFileSync, type Stats, statfsSync, watch } from "node:fs";
import { basename, dirname } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { attempt, lazy } from "../../core/index.js";
import { isGarbled, raw } from "./names.js";

/** For each folder, the names in it to look at. Undefined means all of them. */
export type Dirty = Map<string, Set<string> | undefined>;

export interface Watcher {
  /** Comes before a folder is listed, so that no change falls between the two. */
  add(folder: string, stats: Stats): void;
  /** Whether changes in this folder, and not in another of its name, are being noted. */
  has(folder: string, stats?: Stats): boolean;
  /** With all below it. */
  remove(folder: string): void;
  /** Has the next checkpoint look at a path, whatever happens. */
  touch(path: string): void;
  /** What may have changed since the last `take`. Undefined if events were lost. */
  peek(): Promise<Dirty | undefined>;
  take(): Promise<Dirty | undefined>;
  close(): void;
}

interface Folder {
  ino: number;
  /** Absent where events cannot be had. Such a folder is always listed. */
  handle?: FSWatcher;
  events: number;
  children: Set<string>;
}

/** ext2 to ext4, XFS, Btrfs, tmpfs, overlayfs, ZFS, F2FS and bcachefs. Other machines write to other disks unseen. */
const LOCAL_DISKS = [0xef53, 0x58465342, 0x9123683e, 0x01021994, 0x794c7630, 0x2fc12fc1, 0xf2f52010, 0xca451a4e];
/** Past this many events between two checkpoints, listing the folder is cheaper than hearing of it. */
const MOST_EVENTS = 1000;

/** Half of the system's limit, since other programs need their share. */
const halfOf = (limit: string): (() => number) =>
  lazy(() => Number(attempt(() => readFileSync(`/proc/sys/fs/inotify/${limit}`, "utf8")) ?? 0) / 2);
const [mostWatches, mostQueued] = [halfOf("max_user_watches"), halfOf("max_queued_events")];

// All of a process's watches share one queue. Node does not report that it overflowed, but it can only have done so
// if a queue's worth of events came in one burst.
const giveUps = new Set<() => void>();
let [burst, watches] = [0, 0];

function countEvent(): void {
  if (burst === 0) {
    setImmediate(() => {
      burst = 0;
    });
  }
  if (++burst > mostQueued()) for (const giveUp of giveUps) giveUp();
}

export function createWatcher(): Watcher {
  const folders = new Map<string, Folder>();
  const isLocalDevice = new Map<number, boolean>();
  const deaf = new Set<string>();
  let dirty: Dirty = new Map();
  let isLost = false;

  function mark(path: string, name?: string): void {
    const names = dirty.has(path) ? dirty.get(path) : new Set<string>();
    dirty.set(path, name === undefined ? undefined : names?.add(name));
  }

  function stopListening(path: string): void {
    const folder = folders.get(path);
    if (!folder?.handle) return;
    folder.handle.close();
    folder.handle = undefined;
    watches--;
    deaf.add(path);
    // The system queues an event for that too.
    countEvent();
  }

  function remove(path: string): void {
    for (const child of folders.get(path)?.children ?? []) remove(child);
    stopListening(path);
    folders.get(dirname(path))?.children.delete(path);
    for (const each of [folders, deaf, dirty]) each.delete(path);
  }

  function giveUp(): void {
    giveUps.delete(giveUp);
    isLost = true;
    for (const path of folders.keys()) remove(path);
  }

  // Watches are closed only after a burst, or their events in it would go uncounted.
  function onEvent(path: string, folder: Folder, kind: string, name: string | null): void {
    mark(path, name === null || isGarbled(name) ? undefined : name);
    // The folder's own removal or move comes under its name, and a later one may be given its inode.
    const mayBeGone = kind === "rename" && name === Buffer.from(raw(basename(path))).toString();
    if (mayBeGone) {
      folder.ino = -1;
      mark(dirname(path), basename(path));
    }
    if (++folder.events === MOST_EVENTS) setImmediate(stopListening, path);
    countEvent();
  }

  function listen(path: string, folder: Folder, { dev }: Stats): FSWatcher | undefined {
    try {
      if (watches >= mostWatches()) return undefined;
      if (!isLocalDevice.has(dev)) isLocalDevice.set(dev, LOCAL_DISKS.includes(statfsSync(raw(path)).type >>> 0));
      if (!isLocalDevice.get(dev)) return undefined;
      const handle = watch(raw(path), { persistent: false }, (kind, name) => onEvent(path, folder, kind, name));
      watches++;
      return handle.on("error", giveUp);
    } catch {
      return undefined;
    }
  }

  async function peek(): Promise<Dirty | undefined> {
    // The first may come before the loop has polled.
    await nextTurn();
    await nextTurn();
    for (const path of deaf) mark(path);
    return isLost ? undefined : dirty;
  }

  return {
    add(path, stats) {
      if (folders.get(path)?.ino !== stats.ino) remove(path);
      const folder = folders.get(path) ?? { ino: stats.ino, events: 0, children: new Set() };
      folders.set(path, folder);
      if (path !== "/") folders.get(dirname(path))?.children.add(path);
      giveUps.add(giveUp);
      if (!folder.handle) Object.assign(folder, { events: 0, handle: listen(path, folder, stats) });
      if (folder.handle) deaf.delete(path);
      else deaf.add(path);
    },
    has: (path, stats) => (stats ? folders.get(path)?.ino === stats.ino : folders.has(path)),
    remove,
    touch: (path) => mark(dirname(path), basename(path)),
    peek,
    async take() {
      const taken = await peek();
      for (const path of dirty.keys()) Object.assign(folders.get(path) ?? {}, { events: 0 });
      const wasLost = isLost;
      [dirty, isLost] = [new Map(), false];
      return wasLost ? undefined : taken;
    },
    close: giveUp,
  };
}

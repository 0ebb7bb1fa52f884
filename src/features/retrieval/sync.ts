import { setImmediate as pause } from "node:timers/promises";
import { type Call, messageOf, plural, ToolError } from "../../core/index.js";
import { isWithin } from "../../host/files/paths.js";
import type { SearchScope } from "../../host/files/search.js";
import type { Host } from "../../host/host.js";
import { progressBar, readForIndex } from "./read.js";
import { stampOf } from "./stamp.js";
import type { Content, IndexedSource } from "./store/sources.js";
import type { Index } from "./store/store.js";

const MAX_FILES = 1_000_000;
/** How many names the worker gets or gives at once. */
const PAGE = 10_000;
/** What is read is saved at whichever comes first. That is all that a stopped run loses. */
const BATCH = { ms: 1000, characters: 8_000_000 };
/** The longest that reading holds this thread. */
const PAUSE_EVERY_MS = 30;

export interface FolderListing {
  files: string[];
  /** A sentence for each folder that the system does not let the walk enter. */
  unreadable?: string[];
  /** Whether a file lies under the paths, but a walk of them no longer finds it. */
  hasLost(file: string): boolean;
}

export interface Synced {
  read: number;
  removed: number;
  /** A sentence for each listed file whose text cannot be indexed, or may be misread. */
  skipped: string[];
}

/** The files under some paths, by their ignore rules and the path rules. */
export async function listFiles(
  roots: string[],
  glob: string | undefined,
  host: Host,
  call: Call,
): Promise<FolderListing> {
  const unreadable: string[] = [];
  const onUnreadable = (name: string): void => void unreadable.push(`${name} cannot be read.`);
  const files = await walk(
    roots.map((path) => ({ path, glob, onUnreadable })),
    host,
    call,
  );
  const folders = roots.map((path) => host.paths.resolve(path));
  // A file that only the glob leaves out stays in the index.
  const present = new Set(files);
  if (glob) for (const path of roots) for await (const file of host.search.files({ path }, call)) present.add(file);
  return {
    files,
    unreadable,
    hasLost: (file) => !present.has(file) && folders.some((folder) => isWithin(folder, file)),
  };
}

async function walk(scopes: SearchScope[], { search, paths }: Host, call: Call): Promise<string[]> {
  const files = new Set<string>();
  for (const scope of scopes) {
    const root = paths.resolve(scope.path ?? ".");
    for await (const file of search.files(scope, call)) {
      // The user may let one read of it pass, but an index would keep it.
      if (file === root && paths.isClosed(file))
        throw new ToolError(`${scope.path} is closed to reading, so it cannot be indexed.`);
      if (files.add(file).size <= MAX_FILES) continue;
      throw new ToolError(`At most ${plural(MAX_FILES, "file")} can be indexed at once. Narrow the path or the glob.`);
    }
  }
  return [...files];
}

/** Reads the listed files that changed, and drops every file that is gone, closed or newly ignored. */
export async function syncFiles(
  index: Index,
  { files, unreadable = [], hasLost }: FolderListing,
  host: Host,
  call: Call,
): Promise<Synced> {
  const changed: IndexedSource[] = [];
  for (let at = 0; at < files.length; at += PAGE) changed.push(...(await index("changed", files.slice(at, at + PAGE))));
  await readInto(index, changed, host, call);
  const listed = new Set(files);
  const isLost = (file: string): boolean =>
    !listed.has(file) && (hasLost(file) || host.paths.isClosed(file) || !stampOf(file));
  const lost: string[] = [];
  for (let after: string | undefined = ""; after !== undefined; ) {
    const page: string[] = await index("filesAfter", after, PAGE);
    lost.push(...page.filter(isLost));
    after = page[PAGE - 1];
  }
  await index("forget", lost);
  const skipped = (await index("problems")).filter(({ name }) => listed.has(name)).map(({ problem }) => problem);
  return { read: changed.length, removed: lost.length, skipped: [...unreadable, ...skipped] };
}

async function readInto(index: Index, sources: IndexedSource[], host: Host, call: Call): Promise<void> {
  const report = progressBar("Indexing", sources.length, "files", call);
  const batch: Content[] = [];
  let [savedAt, pausedAt, characters] = [Date.now(), Date.now(), 0];
  for (const [at, source] of sources.entries()) {
    try {
      const { document, problem } = await readForIndex(source.name, host, call.signal);
      for (const { text } of document.parts) characters += text.length;
      batch.push({ ...source, document, problem });
    } catch (error) {
      call.signal.throwIfAborted();
      batch.push({ ...source, problem: messageOf(error) });
    }
    if (Date.now() - pausedAt > PAUSE_EVERY_MS) {
      await pause();
      call.signal.throwIfAborted();
      pausedAt = Date.now();
    }
    if (at + 1 < sources.length && Date.now() - savedAt < BATCH.ms && characters < BATCH.characters) continue;
    await index("put", batch.splice(0));
    [savedAt, characters] = [Date.now(), 0];
    report(at + 1);
  }
}

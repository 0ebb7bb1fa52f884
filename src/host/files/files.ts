import { lazy } from "../../core/lazy.js";
import type { Call } from "../../core/tool.js";
import type { Secrets } from "../secrets/secrets.js";
import type { Store } from "../store/store.js";
import { containerOf } from "./container.js";
import type { FileDiff } from "./diff.js";
import type { Journal } from "./journal/journal.js";
import { createLedger } from "./ledger.js";
import { isBinary, type Source } from "./lines.js";
import type { Paths } from "./paths.js";
import { MAX_EDIT_BYTES, notFound, readRegular, SAMPLE_BYTES } from "./regular.js";
import { isSpill, type Spills } from "./spills.js";

/** One file's part in a change. */
export interface Edit {
  path: string;
  /** From the present text, with LF endings, to the new one. Undefined on either side means no file. */
  change(text: string | undefined): string | undefined;
  /** The file need not have been read first, since the change does not depend on what is in it. */
  blind?: boolean;
  /** The file ends up here instead. */
  moveTo?: string;
}

/** One file's exact bytes, as a merge gives them. It is refused if the file no longer holds `before`. */
export interface Swap {
  path: string;
  before?: Buffer;
  after?: Buffer;
  mode?: number;
}

/** The guarded way to files. Every path goes through the gate, whether or not the tool declared it. */
export interface Files {
  /** Resolves a path or a `spill://` address for reading. */
  locate(path: string, call: Pick<Call, "authorize">): Promise<string>;
  /** Opens a regular file without loading it. */
  peek(path: string, call: Call): Promise<Source>;
  /** Opens a regular file for the model to read, which then may edit it. A document is shown as its text, unless `raw`. */
  read(path: string, call: Call, raw?: boolean): Promise<Source>;
  /** Applies all the edits or none, where undo can take them back. */
  write(edits: (Edit | Swap)[], call: Call): Promise<FileDiff[]>;
  /** The diff that `write` would make. */
  preview(edits: Edit[]): Promise<string>;
}

export interface FilesParts {
  paths: Paths;
  spills: Spills;
  store: Store;
  secrets: Secrets;
  journal(): Promise<Journal>;
}

export function createFiles(parts: FilesParts): Files {
  const { paths, spills } = parts;
  const ledger = createLedger(parts.store);
  const writer = lazy(async () => (await import("./writer.js")).createWriter({ ...parts, ledger }));

  async function locate(path: string, call: Pick<Call, "authorize">): Promise<string> {
    if (isSpill(path)) return spills.pathOf(path);
    const resolved = paths.resolve(path);
    await call.authorize({ reads: [resolved] });
    return resolved;
  }

  async function open(name: string, call: Call, wholeUpTo: number): Promise<Source> {
    const path = await locate(name, call);
    const source = readRegular(path, name, wholeUpTo);
    if (!source) throw notFound(path, name);
    return source;
  }

  return {
    locate,
    peek: (path, call) => open(path, call, SAMPLE_BYTES),
    async read(path, call, raw) {
      if (isSpill(path)) return open(path, call, SAMPLE_BYTES);
      const source = await open(path, call, MAX_EDIT_BYTES);
      const isShown = source.size <= MAX_EDIT_BYTES && (raw || !containerOf(source.start)) && !(await isBinary(source));
      if (isShown) await ledger.enter(call.turn.session, source.path, source.start);
      return source;
    },
    write: async (edits, call) => (await writer()).write(edits, call),
    preview: async (edits) => (await writer()).preview(edits),
  };
}

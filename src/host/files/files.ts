import { type Call, formatBytes, lazy, ToolError } from "../../core/index.js";
import { createFoundLines } from "./found-lines.js";
import { createLedger } from "./ledger.js";
import { isBinary, type Source } from "./lines.js";
import { MAX_EDIT_BYTES, notFound, readRegular, SAMPLE_BYTES } from "./regular.js";
import { containerOf } from "./signatures.js";
import { isSpill } from "./spills.js";
import type { FilesParts, Writer } from "./writer.js";

/** The guarded way to files. Every path goes through the gate, whether or not the tool declared it. */
export interface Files extends Writer {
  /** Resolves a path or a `spill://` address for reading. */
  locate(path: string, call: Pick<Call, "authorize">): Promise<string>;
  /** Opens a regular file without loading it. */
  peek(path: string, call: Call): Promise<Source>;
  /** The whole of a file that is small enough to edit. */
  readBytes(path: string, call: Pick<Call, "authorize">): Promise<Buffer>;
  /**
   * Opens a regular file for the model to read. A document is shown as its text, unless `raw`. `noteShown` takes the
   * numbered lines that the model gets. It may then edit the file, in the same `encoding`, and replace those lines.
   */
  read(
    path: string,
    call: Call,
    as: { raw?: boolean; encoding?: string },
  ): Promise<Source & { noteShown?(page: string): void }>;
  /** Notes a line that a search has shown whole. An edit inside such lines needs no read. */
  noteFound(hit: { file: string; line: number; text: string }, call: Call): void;
  /** Stores the reads that are still only noted. */
  close(): Promise<void>;
}

export function createFiles(parts: FilesParts): Files {
  const { paths, spills } = parts;
  const ledger = createLedger(parts.store);
  const found = createFoundLines();
  const encodings = new Map<string, string>();
  const writer = lazy(async () => (await import("./writer.js")).createWriter({ ...parts, ledger, found, encodings }));

  async function locate(path: string, call: Pick<Call, "authorize">): Promise<string> {
    if (isSpill(path)) return spills.pathOf(path);
    const resolved = paths.resolve(path);
    await call.authorize({ reads: [resolved] });
    return resolved;
  }

  async function open(name: string, call: Pick<Call, "authorize">, wholeUpTo: number): Promise<Source> {
    const path = await locate(name, call);
    const source = readRegular(path, name, wholeUpTo);
    if (!source) throw notFound(path, name);
    return source;
  }

  return {
    locate,
    peek: (path, call) => open(path, call, SAMPLE_BYTES),
    async readBytes(path, call) {
      const { size, start } = await open(path, call, MAX_EDIT_BYTES);
      if (size <= MAX_EDIT_BYTES) return start;
      throw new ToolError(`${path} is over ${formatBytes(MAX_EDIT_BYTES)}. Pass its path to a command instead.`);
    },

    async read(path, call, { raw, encoding }) {
      if (isSpill(path)) return open(path, call, SAMPLE_BYTES);
      const source = { ...(await open(path, call, MAX_EDIT_BYTES)), encoding };
      const isShown = source.size <= MAX_EDIT_BYTES && (raw || !containerOf(source.start)) && !(await isBinary(source));
      if (!isShown) return source;
      // What a script reads, the model has not seen.
      function noteShown(page: string): void {
        ledger.noteRead(call.turn.session, source.path, source.start, call.reader === "script" ? "" : page);
        if (encoding) encodings.set(source.path, encoding);
        else encodings.delete(source.path);
      }
      return { ...source, noteShown };
    },
    noteFound: ({ file, line, text }, { turn }) => found.note(turn.session, file, line, text),
    follow: async (names, call, work) => (await writer()).follow(names, call, work),
    write: async (edits, call) => (await writer()).write(edits, call),
    preview: async (edits) => (await writer()).preview(edits),
    close: ledger.flush,
  };
}

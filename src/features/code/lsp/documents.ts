import { statSync } from "node:fs";
import { fileURLToPath, pathToFileURL } from "node:url";
import { decodeText } from "../../../host/files/encoding.js";
import { realPath } from "../../../host/files/paths.js";
import { readRegular } from "../../../host/files/regular.js";
import type { LspConnection } from "./connection.js";
import { languageOf } from "./languages.js";

export const MAX_SOURCE_BYTES = 4 * 1024 * 1024;
const MAX_OPEN = 200;

/** The files whose text a server has from us, and no longer takes from the disk. */
export interface Documents {
  /** Gives the server the file as it is now. `resend` does so even if it has not changed. */
  open(path: string, options?: { resend: boolean }): Promise<void>;
  /** Brings every open file up to date, and closes those that are gone. */
  refresh(): Promise<void>;
  get(path: string): { text: string; version: number } | undefined;
  /** Grows whenever the server learns of a change. */
  revision: number;
}

export const uriOf = (path: string): string => pathToFileURL(path).href;

/** Undefined for what is no file, such as a class inside an archive. */
export function pathOf(uri: string): string | undefined {
  return uri.startsWith("file:") ? realPath(fileURLToPath(uri)) : undefined;
}

/** With LF endings and no byte order mark, as the file service edits it, so that a server's positions fit. */
export async function readSource(path: string): Promise<string | undefined> {
  try {
    const stats = statSync(path);
    // A link may have taken the place of a file since it was checked.
    if (!stats.isFile() || stats.size > MAX_SOURCE_BYTES || realPath(path) !== path) return undefined;
    const text = await decodeText(readRegular(path, path, MAX_SOURCE_BYTES)?.start ?? Buffer.alloc(0));
    return text.replace(text.includes("\n") ? /\r\n/g : /\r/g, "\n");
  } catch {
    return undefined;
  }
}

export function createDocuments({ notify }: LspConnection): Documents {
  /** The longest unused comes first. */
  const opened = new Map<string, { text: string; version: number }>();
  let lastVersion = 0;

  function close(path: string): void {
    if (opened.delete(path)) notify("textDocument/didClose", { textDocument: { uri: uriOf(path) } });
  }

  function send(path: string, text: string): void {
    const version = ++lastVersion;
    const textDocument = { uri: uriOf(path), version };
    if (opened.has(path)) notify("textDocument/didChange", { textDocument, contentChanges: [{ text }] });
    else notify("textDocument/didOpen", { textDocument: { ...textDocument, languageId: languageOf(path), text } });
    opened.set(path, { text, version });
  }

  async function update(path: string, resend = false): Promise<void> {
    const text = await readSource(path);
    const known = opened.get(path)?.text;
    if (known !== undefined && text !== known) documents.revision++;
    if (text === undefined) close(path);
    else if (text !== known || resend) send(path, text);
  }

  const documents: Documents = {
    revision: 0,
    get: (path) => opened.get(path),
    async open(path, options) {
      await update(path, options?.resend);
      const document = opened.get(path);
      if (document && opened.delete(path)) opened.set(path, document);
      for (const unused of [...opened.keys()].slice(0, -MAX_OPEN)) close(unused);
    },
    async refresh() {
      await Promise.all([...opened.keys()].map((path) => update(path)));
    },
  };
  return documents;
}

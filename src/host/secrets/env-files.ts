import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { parseEnv } from "node:util";
import type { Environment } from "../../settings/settings.js";
import { entriesOf } from "../files/regular.js";

const ENV_FILE = /^\.env|\.env$/i;
const KEY_FILE = /\.(pem|key|p8)$|^id_\w+$/i;
const MAX_KEY_FILES = 20;
const SAMPLE = /example|sample|template|\.dist$/i;
const SKIPPED_FOLDER = /^(\.|(node_modules|vendor|venv|target|dist|build|__pycache__)$)/;
const MAX_DEPTH = 2;
const MAX_FOLDERS = 100;
const MAX_BYTES = 1_000_000;
/** File times move in ticks, so a second change within this long of the first may leave them as they were. */
const TICK_MS = 20;

/** Returns a function that gives what every `.env` or key file holds, or none if no file or folder changed since it last did. */
export function watchEnvFiles(roots: string[]): () => Environment[] {
  let stamps: [path: string, stamp: number | undefined][] | undefined;

  return () => {
    if (stamps?.every(([path, stamp]) => stamp === changedAt(path))) return [];
    const seen: NonNullable<typeof stamps> = [];
    const files: Environment[] = [];
    let keyFiles = 0;
    const watch = (path: string): void => {
      const stamp = changedAt(path);
      seen.push([path, Math.abs(Date.now() - stamp) < TICK_MS ? undefined : stamp]);
    };
    const folders = roots.map((path) => ({ path, depth: 0 }));
    for (const { path, depth } of folders) {
      watch(path);
      for (const entry of entriesOf(path)) {
        if (entry.isDirectory()) {
          const hasRoom = depth < MAX_DEPTH && folders.length < MAX_FOLDERS;
          if (hasRoom && !SKIPPED_FOLDER.test(entry.name))
            folders.push({ path: join(path, entry.name), depth: depth + 1 });
          continue;
        }
        const isKey = KEY_FILE.test(entry.name) && ++keyFiles <= MAX_KEY_FILES;
        if (SAMPLE.test(entry.name) || !(isKey || ENV_FILE.test(entry.name))) continue;
        watch(join(path, entry.name));
        files.push(...(isKey ? keyLinesOf : variablesOf)(attempt(() => readSmall(join(path, entry.name))) ?? ""));
      }
    }
    stamps = seen;
    return files;
  };
}

function readSmall(path: string): string {
  const stats = statSync(path);
  // Some password managers serve `.env` as a pipe, and reading that would block.
  return stats.isFile() && stats.size <= MAX_BYTES ? new TextDecoder().decode(readFileSync(path)) : "";
}

function variablesOf(text: string): Environment[] {
  // Line by line as well: a value that is commented out, or set again further down, is still a secret.
  const lines = text.split("\n").map((line) => line.replace(/^[\s#]+/, ""));
  const parsed = [text, ...lines].map((source) =>
    Object.fromEntries(Object.entries(parseEnv(source)).filter(([name]) => /^[\w.-]+$/.test(name))),
  );
  // And as written, since parsers differ on where a `#` or an escaped quote ends a value.
  const written = lines.map((line): Environment => {
    const [, name, , value] = /^(?:export +)?([\w.-]+) *= *(["']?)(\S+)\2(?:\s+#|\s*$)/.exec(line) ?? [];
    return name ? { [name]: value } : {};
  });
  return [...parsed, ...written];
}

/** A key's lines are known by value, since a page or a search hit may show them without the header. */
function keyLinesOf(text: string): Environment[] {
  const bodies = [...text.matchAll(/PRIVATE KEY-----\s(.{1,16384}?)-----END/gs)].map(([, body = ""]) => body);
  return bodies.flatMap((body) => body.match(/^[A-Za-z\d+/=]+$/gm) ?? []).map((line) => ({ PRIVATE_KEY: line }));
}

function changedAt(path: string): number {
  return attempt(() => statSync(path, { throwIfNoEntry: false })?.ctimeMs) ?? 0;
}

/** What cannot be read here cannot be shown by a tool either. */
function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

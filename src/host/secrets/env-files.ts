import { readFileSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { parseEnv } from "node:util";
import { attempt } from "../../core/index.js";
import type { Environment, Settings } from "../../settings/settings.js";
import { openBytes } from "../files/bytes.js";
import { realPath } from "../files/paths.js";
import { entriesOf } from "../files/regular.js";
import { LOGIN_FILE, loginFiles, secretsOfLogin } from "./logins.js";
import { type Secret, secretsOfVariables } from "./values.js";

const ENV_FILE = /^\.env|\.env$/i;
const KEY_FILE = /\.(pem|key|p8)$|^id_\w+$/i;
const MAX_KEY_FILES = 20;
const SAMPLE = /example|sample|template|\.dist$/i;
const SKIPPED_FOLDER = /^(\.|(node_modules|vendor|venv|target|dist|build|__pycache__)$)/;
/** So many are watched. A workspace with more is searched too, now and then. */
const MAX_FOLDERS = 100;
const SEARCH_MS = 5000;
const SEARCH_EVERY_MS = 60_000;
const MAX_BYTES = 32 * 1024 * 1024;
/** File times move in ticks, so a second change within this long of the first may leave them as they were. */
const TICK_MS = 20;

export interface SecretFiles {
  /** What the `.env`, key and login files hold that are new or changed since it was last asked. */
  changed(): Secret[];
  /** Resolves once the first search of a large workspace has ended. */
  settled(): Promise<void>;
  /** Counts those of these files that may hold secrets, wherever they lie. */
  include(paths: string[]): void;
  /** Searches now, in hidden and ignored folders too. A key file counts if it holds one of these lines. */
  searchAll(keyLines: string[]): Promise<void>;
}

/** The paths of interest in one folder. */
type Listing = Record<"folders" | "files" | "keys", string[]>;

export function watchSecretFiles(roots: string[], settings: Settings): SecretFiles {
  const logins = loginFiles(settings);
  const stamps = new Map<string, number | undefined>();
  const listings = new Map<string, Listing>();
  const deep = new Set<string>();
  let isLarge = false;
  let searched: { at: number; first: Promise<void> } | undefined;

  /** Since it was last asked of that path. */
  function hasChanged(path: string): boolean {
    const stamp = changedAt(path);
    if (stamps.get(path) === stamp) return false;
    stamps.set(path, Math.abs(Date.now() - stamp) < TICK_MS ? undefined : stamp);
    return true;
  }

  /** The files of interest in the folders nearest the top. */
  function walk(): string[] {
    const [folders, files, keys] = [[...roots], [] as string[], [] as string[]];
    for (const folder of folders) {
      const listing = (!hasChanged(folder) && listings.get(folder)) || listingOf(folder);
      listings.set(folder, listing);
      isLarge ||= folders.length + listing.folders.length > MAX_FOLDERS;
      folders.push(...listing.folders.slice(0, Math.max(MAX_FOLDERS - folders.length, 0)));
      files.push(...listing.files);
      keys.push(...listing.keys.slice(0, MAX_KEY_FILES - keys.length));
    }
    return [...files, ...keys];
  }

  function include(paths: string[]): void {
    for (const path of paths) {
      const name = basename(path);
      if ([ENV_FILE, KEY_FILE, LOGIN_FILE].some((kind) => kind.test(name)) && !SAMPLE.test(name)) deep.add(path);
    }
  }

  function search(): void {
    if (!isLarge || (searched && performance.now() - searched.at < SEARCH_EVERY_MS)) return;
    const done = findEnvFiles(roots, settings.userHome, ["--iglob=!.*/"]).then(include);
    searched = { at: performance.now(), first: searched?.first ?? done };
  }

  return {
    changed() {
      const files = new Set([...walk(), ...deep, ...logins]);
      search();
      return [...files].filter(hasChanged).flatMap((path) => {
        const isLogin = logins.includes(path) || LOGIN_FILE.test(basename(path));
        if (!isLogin && !KEY_FILE.test(basename(path))) return attempt(() => secretsOfEnvFile(path)) ?? [];
        const text = changedAt(path) ? (attempt(() => readSmall(path)) ?? "") : "";
        return isLogin ? secretsOfLogin(path, text) : keyLinesOf(text).flatMap(secretsOfVariables);
      });
    },
    settled: async () => searched?.first,
    include,
    async searchAll(keyLines) {
      const keys = keyLines.length > 0 ? ["--iglob=*.{pem,key,p8}", "--iglob=id_*"] : [];
      const holdsOne = (text = ""): boolean => keyLines.some((line) => text.includes(line));
      const found = await findEnvFiles(roots, settings.userHome, ["--no-ignore", ...keys]);
      include(found.filter((path) => !KEY_FILE.test(basename(path)) || holdsOne(attempt(() => readSmall(path)))));
    },
  };
}

function listingOf(folder: string): Listing {
  const listing: Listing = { folders: [], files: [], keys: [] };
  for (const entry of entriesOf(folder)) {
    const { name } = entry;
    const add = (kind: keyof Listing): number => listing[kind].push(join(folder, name));
    if (entry.isDirectory()) {
      if (!SKIPPED_FOLDER.test(name)) add("folders");
    } else if (ENV_FILE.test(name) || LOGIN_FILE.test(name) || KEY_FILE.test(name)) {
      if (!SAMPLE.test(name)) add(KEY_FILE.test(name) ? "keys" : "files");
    }
  }
  return listing;
}

/** The globs beat the ignore rules for these files, though not for the folders above them. */
async function findEnvFiles(roots: string[], userHome: string, options: string[]): Promise<string[]> {
  const names = [".env*", "*.env", ".npmrc", "!{node_modules,site-packages,__pycache__}/"];
  const globs = [...names.map((glob) => `--iglob=${glob}`), ...options];
  const found: string[] = [];
  try {
    const run = { args: ["--files", "--null", ...globs, "--", ...roots], cwd: "/", userHome, separator: "\0" as const };
    const { ripgrep } = await import("../files/ripgrep.js");
    for await (const path of ripgrep({ ...run, signal: AbortSignal.timeout(SEARCH_MS) })) found.push(path);
  } catch {
    // What was found by then still counts.
  }
  return found;
}

function readSmall(path: string): string {
  const stats = statSync(path);
  return stats.isFile() && stats.size <= MAX_BYTES ? new TextDecoder().decode(readFileSync(path)) : "";
}

/** Of any size: one past `MAX_BYTES` is read in pieces that end with a line. */
function secretsOfEnvFile(path: string): Secret[] {
  const stats = statSync(path);
  // Some password managers serve `.env` as a pipe, and reading that would block.
  if (!stats.isFile()) return [];
  const file = openBytes({ path: realPath(path), size: stats.size, start: Buffer.alloc(0) });
  const [block, found] = [Buffer.allocUnsafe(Math.min(stats.size, MAX_BYTES)), [] as Secret[][]];
  try {
    for (let at = 0; at < stats.size; ) {
      const bytes = block.subarray(0, file.read(block, at));
      const lineEnd = Math.max(bytes.lastIndexOf("\n"), bytes.lastIndexOf("\r")) + 1;
      const length = (at + block.length < stats.size && lineEnd) || block.length;
      found.push(variablesOf(new TextDecoder().decode(bytes.subarray(0, length))).flatMap(secretsOfVariables));
      at += length;
    }
  } finally {
    file.close();
  }
  return found.flat();
}

function variablesOf(text: string): Environment[] {
  // Line by line as well: a value that is commented out, or set again further down, is still a secret.
  const lines = text.split(/[\r\n]+/).flatMap((line) => (/[=:]/.test(line) ? line.replace(/^[\s#]+/, "") : []));
  const parsed = [text.replace(/\r\n?/g, "\n"), ...lines].map((source) =>
    Object.fromEntries(Object.entries(parseEnv(source)).filter(([name]) => /^[\w.-]+$/.test(name))),
  );
  // And as written, since parsers differ on where a `#` or an escaped quote ends a value.
  const written = lines.map((line): Environment => {
    const [, name, , value] = /^(?:export +)?([\w.-]+)(?: *= *|: +)(["']?)(\S+)\2(?:\s+#|\s*$)/.exec(line) ?? [];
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

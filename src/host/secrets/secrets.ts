import { lazy, longLinesOf } from "../../core/index.js";
import type { Settings } from "../../settings/settings.js";
import { watchSecretFiles } from "./env-files.js";
import { type Pass, type RedactingStream, scanner } from "./scanner.js";
import { PRIVATE_KEYS, shapePass, urlPass } from "./shapes.js";
import { isSecretName, normaliseName, type Secret, secretsIn, secretsOfVariables, valuePass } from "./values.js";

export interface Secrets {
  /** Puts `[redacted:NAME]` for each known value and each key of a well-known shape. Doing it twice changes nothing. */
  redact(text: string): string;
  /** A copy with every string in its arrays and plain objects redacted. */
  redactDeep<T>(value: T): T;
  /** Gives what `redact` would for the whole text, and holds back only what could be the start of a secret. */
  stream(): RedactingStream;
  /** The names of the known values, sorted. */
  names(): string[];
  /** Learns from `.env` files that are new or changed. A value once known stays known. */
  refresh(): void;
  /** `refresh`, for a call's result. It also finds a `.env` in any other folder, if the call may have read one. */
  refreshFor(call: Clues): Promise<void>;
  /** Learns from settings that a feature has read from a file of its own. */
  learn(more: object): void;
  /** The mask that a file's new text holds in place of a secret of its old text. */
  lostSecret(before: string, after: string): string | undefined;
}

export interface Clues {
  paths?: string[];
  /** The command and its output. */
  texts?: string[];
}

const VARIABLE = /\b([A-Z][A-Z\d_]{1,80})(?:=|: )["']?([^\s"']{8,})/g;
/** As a command names such a file in a folder or by a glob, or as grep shows a hit in one. */
const ENV_PATH = /[\w*]\/[\w*.-]{0,40}\.env\b|-i?name \W{0,2}\.env/;
/** As PEM and OpenSSH wrap a key. A hash in hex is none. */
const KEY_LINE = /(?<![\w+/])(?![\da-f]{64})[A-Za-z\d+/]{64}(?:[A-Za-z\d+/]{6})?$/;
const LONG_ENOUGH = /^.{64,400}$/gm;
const MOST_CLEARED = 1000;

const MASK = /\[redacted:[^\s[\]]+\]/g;

/** Nothing is read until the first use. */
export function createSecrets(settings: Settings): Secrets {
  const knowledge = lazy(() => createKnowledge(settings));
  const shapes = lazy(() => shapePass((value) => knowledge().ignored.has(value)));
  const urls = lazy(() => urlPass((value) => knowledge().ignored.has(value)));
  const passes = [() => knowledge().pass(), () => PRIVATE_KEYS, shapes, urls];

  function redact(text: string): string {
    return passes.reduce((rest, pass) => rest.replace(pass().pattern, pass().replace), text);
  }

  function redactDeep(value: unknown): unknown {
    if (typeof value === "string") return redact(value);
    if (Array.isArray(value)) return value.map(redactDeep);
    if (!value || ![Object.prototype, null].includes(Object.getPrototypeOf(value))) return value;
    return Object.fromEntries(Object.entries(value).map(([key, inner]) => [redact(key), redactDeep(inner)]));
  }

  function stream(): RedactingStream {
    const scanners = passes.map(scanner);
    return {
      push: (chunk) => scanners.reduce((text, each) => each.push(text), chunk),
      flush: () => scanners.reduce((text, each) => each.push(text) + each.flush(), ""),
    };
  }

  function lostSecret(before: string, after: string): string | undefined {
    const written = countMasks(after);
    if (written.size === 0) return undefined;
    const [literal, shown] = [countMasks(before), countMasks(redact(before))];
    return [...written.keys()].find((mask) =>
      [written, shown].every((counts) => (counts.get(mask) ?? 0) > (literal.get(mask) ?? 0)),
    );
  }

  return {
    redact,
    redactDeep: <T>(value: T): T => redactDeep(value) as T,
    stream,
    names: () => [...knowledge().names].sort(),
    refresh: () => knowledge().refresh(),
    refreshFor: (clues) => knowledge().refreshFor(clues),
    learn: (more) => knowledge().learn(secretsOfSettings({ ...more, env: settings.env })),
    lostSecret,
  };
}

interface Knowledge {
  names: Set<string>;
  /** The values of the names in `[secrets] ignore`. */
  ignored: Set<string>;
  pass(): Pass;
  learn(secrets: Secret[]): void;
  refresh(): void;
  refreshFor(clues: Clues): Promise<void>;
}

function createKnowledge(settings: Settings): Knowledge {
  const ignoredNames = new Set(settings.secrets.ignore.map((name) => name.toUpperCase()));
  // A worktree has no copy of an ignored `.env`.
  const { changed, settled, include, searchAll } = watchSecretFiles(
    [...settings.origins, ...settings.workspace],
    settings,
  );
  const known = new Map<string, string>();
  const names = new Set<string>();
  const ignored = new Set<string>();
  let pass: Pass | undefined;

  function learn(secrets: Secret[]): void {
    for (const [name, value] of secrets) if (ignoredNames.has(name.toUpperCase())) ignored.add(value);
    for (const [name, value] of secrets.filter(([, value]) => !ignored.has(value))) {
      names.add(name);
      if (known.has(value)) continue;
      known.set(value, name);
      pass = undefined;
    }
  }

  const refresh = (): void => learn(changed());
  /** Values that look secret, and that a search has found in no file. */
  const cleared = new Set<string>();
  const isNew = (value: string): boolean => !known.has(value) && !cleared.has(value);

  async function refreshFor({ paths = [], texts = [] }: Clues): Promise<void> {
    include(paths);
    await settled();
    refresh();
    const unknown = texts
      .flatMap((text) => [...text.matchAll(VARIABLE)])
      .flatMap(([, name = "", value = ""]) => secretsIn(name, value, isSecretName(name)))
      .flatMap(([, value]) => (isNew(value) ? value : []));
    const keyLines = texts
      .flatMap((text) => [...longLinesOf(text, 64)].flatMap(({ line }) => line.match(LONG_ENOUGH) ?? []))
      .flatMap((line) => KEY_LINE.exec(line.slice(-71)) ?? [])
      .filter(isNew);
    if (unknown.length + keyLines.length === 0 && !texts.some((text) => ENV_PATH.test(text))) return;
    await searchAll(keyLines.slice(0, MOST_CLEARED));
    refresh();
    if (cleared.size > MOST_CLEARED) cleared.clear();
    for (const value of [...unknown, ...keyLines]) cleared.add(value);
  }

  learn([...secretsOfSettings(settings), ...changed()]);
  return { names, ignored, learn, refresh, refreshFor, pass: () => (pass ??= valuePass(known)) };
}

function countMasks(text: string): Map<string, number> {
  const counts = new Map<string, number>();
  for (const [mask] of text.matchAll(MASK)) counts.set(mask, (counts.get(mask) ?? 0) + 1);
  return counts;
}

/** Variables come first, so that a value which a setting took from one keeps the variable's name. */
function secretsOfSettings({ env, ...settings }: Pick<Settings, "env">): Secret[] {
  function search(value: unknown, path: string[]): Secret[] {
    if (value && typeof value === "object") {
      return Object.entries(value).flatMap(([key, inner]) => search(inner, [...path, key]));
    }
    if (typeof value !== "string") return [];
    const [table, key = ""] = ["", ...path].slice(-2);
    if (key === "api_key_env") return secretsIn(value, env[value] ?? "", true);
    // In a connection's `auth`, `key` is a header's name and `value` the secret.
    const isSecret = table === "auth" && (key === "key" || key === "value") ? key === "value" : isSecretName(key);
    return secretsIn(normaliseName(path.join("_")), value, isSecret);
  }
  return [...secretsOfVariables(env), ...search(settings, [])];
}

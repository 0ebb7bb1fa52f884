import { coerce, didYouMean, foldName, isRecord, parseDuration, UsageError } from "../core/index.js";
import type { Setting } from "./fields.js";
import type { Environment } from "./settings.js";

export interface Origin {
  /** Every section, the features' too. */
  schema: Setting<unknown>;
  /** The file or variable, for messages. */
  name: string;
  /** Where `${VAR}` is looked up. Without it, text stays as it is. */
  env?: Environment;
  warn(text: string): void;
}

/** Denkeeper's names for the first three permission modes. */
const TIERS: Record<string, string> = { restricted: "read-only", supervised: "ask", autonomous: "workspace-write" };

/** Brings settings as people type them to the schema's own spelling and types, and drops unknown keys. */
export function normalise(field: Setting<unknown>, value: unknown, origin: Origin, path: string[] = []): unknown {
  if (field.type === "object") return isRecord(value) ? normaliseTable(field, value, origin, path) : value;
  if (field.items) {
    const items = [value].flat().filter((item) => path.at(-1) !== "rules" || !isMisspeltAllow(field, item, origin));
    return items.map((item) => normalise(field.items ?? {}, item, origin, path));
  }
  if (field.pattern) return matching(field, expand(String(value), origin, path).trim(), origin, path);
  if (typeof value !== "string") {
    if (field.format === "duration" && value !== 0) throw notADuration(origin, path);
    return typeof value === "object" ? value : coerce(field, value);
  }
  const text = expand(value, origin, path);
  if (field.format === "duration") {
    const ms = parseDuration(text);
    if (ms === undefined) throw notADuration(origin, path);
    return ms;
  }
  return coerce(field, path.at(-1) === "permission" ? (TIERS[text.toLowerCase()] ?? text) : text);
}

/** Without the key that was meant to narrow it, such a rule would allow the whole tool. */
function isMisspeltAllow({ items }: Setting<unknown>, rule: unknown, { name, warn }: Origin): boolean {
  const known = Object.keys(items?.properties ?? {});
  const entries = Object.entries(isRecord(rule) ? rule : {});
  const [stray] = entries.find(([key]) => !known.includes(foldName(key))) ?? [];
  const allows = entries.some(([key, value]) => foldName(key) === "verdict" && foldName(String(value)) === "allow");
  if (stray && allows)
    warn(`${name}: an allow rule is ignored, since its key ${stray} is not one of ${known.join(", ")}.`);
  return allows && stray !== undefined;
}

function normaliseTable(field: Setting<unknown>, table: object, origin: Origin, path: string[]): object {
  const known = Object.keys(field.properties ?? {});
  const entries = Object.entries(table).flatMap(([typed, value]) => {
    if (value === undefined) return [];
    const key = known.find((name) => foldName(name) === foldName(typed));
    const inner = key ? field.properties?.[key] : field.additionalProperties;
    if (inner) return [[key ?? typed, normalise(inner, value, origin, [...path, key ?? typed])]];
    origin.warn(`${origin.name}: unknown key ${[...path, typed].join(".")} is ignored.${didYouMean(typed, known)}`);
    return [];
  });
  return Object.fromEntries(entries);
}

function expand(text: string, { env, name: source, warn }: Origin, path: string[]): string {
  // A hook's shell expands its own variables, and there a value stays data.
  if (!env || path[0] === "hooks") return text;
  return text.replace(/\$\{(\w+)\}/g, (_, name: string) => {
    if (env[name] === undefined) warn(`${source}: ${path.join(".")} uses \${${name}}, which is not set.`);
    return env[name] ?? "";
  });
}

function matching(
  { pattern = "", examples = [] }: Setting<unknown>,
  text: string,
  origin: Origin,
  path: string[],
): string {
  if (new RegExp(pattern).test(text)) return text;
  throw new UsageError(`${origin.name}: ${path.join(".")} must be written like "${examples.join('" or "')}".`);
}

function notADuration({ name }: Origin, path: string[]): UsageError {
  return new UsageError(`${name}: ${path.join(".")} must be a duration with a unit, such as "30s" or "10m".`);
}

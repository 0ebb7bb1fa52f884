// Values as a durable run stores them. They come back as they were, which plain JSON does not manage.

import { HandloomError, LongInt } from "../../core/index.js";
import { Duration, Time, Zone, zoneNamed } from "../../expr/time.js";
import { isMap } from "../../expr/values.js";
import { secretsOfVariables } from "../../host/secrets/values.js";
import type { Environment } from "../../settings/settings.js";
import { AUTHORED } from "../../workflow/kinds/responses.js";

export interface RunCodec {
  encode(value: unknown): string;
  decode<Value>(text: string): Value;
}

/** JSON never holds this character bare, so no text can pose as a reference. */
const EDGE = "\u0001";
const REFERENCE = new RegExp(`${EDGE}(.*?)${EDGE}`, "g");
const TAG = "$is";

/** A secret of the environment is stored as its variable's name. With `isForShow`, it does not come back. */
export function createCodec(env: Environment, { isForShow = false } = {}): RunCodec {
  const inJson = (text: string): string => JSON.stringify(text).slice(1, -1);
  const secrets = secretsOfVariables(env)
    .filter(([name, value]) => env[name] === value)
    .sort(([, a], [, b]) => b.length - a.length);

  function restore(_: string, name: string): string {
    const value = isForShow ? `[redacted:${name}]` : env[name];
    if (value) return inJson(value);
    throw new HandloomError(`The run holds the value of ${name}, which is not set here. Set it, and resume the run.`);
  }

  return {
    encode: (value) =>
      secrets.reduce(
        (text, [name, secret]) => text.replaceAll(inJson(secret), EDGE + name + EDGE),
        JSON.stringify(pack(value)),
      ),
    decode: <Value>(text: string) => unpack(JSON.parse(text.replace(REFERENCE, restore))) as Value,
  };
}

function pack(value: unknown): unknown {
  if (typeof value === "number" && !Number.isFinite(value)) return { [TAG]: "number", text: String(value) };
  if (Array.isArray(value)) return value.map(pack);
  if (value instanceof LongInt) return { [TAG]: "long", text: value.digits };
  if (value instanceof Duration) return { [TAG]: "duration", ms: value.ms };
  if (value instanceof Zone) return { [TAG]: "zone", text: value.name };
  if (value instanceof Time) return { [TAG]: "time", ms: value.ms, text: value.zone.name, offset: value.offset };
  if (!isMap(value)) return value;
  const map = mapValues(value, pack);
  if (AUTHORED.has(value)) return { [TAG]: "authored", map };
  return Object.hasOwn(value, TAG) ? { [TAG]: "map", map } : map;
}

function unpack(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(unpack);
  if (!isMap(value)) return value;
  const { text, ms, offset, map } = value as { text: string; ms: number; offset: number; map: Record<string, unknown> };
  switch (value[TAG]) {
    case undefined:
      return mapValues(value, unpack);
    case "number":
      return Number(text);
    case "long":
      return new LongInt(text);
    case "duration":
      return new Duration(ms);
    case "zone":
      return zoneNamed(text);
    case "time":
      return new Time(ms, text.includes("/") ? zoneNamed(text) : new Zone(text, () => offset));
    default: {
      const inner = mapValues(map, unpack);
      if (value[TAG] === "authored") AUTHORED.add(inner);
      return inner;
    }
  }
}

function mapValues(map: Record<string, unknown>, change: (value: unknown) => unknown): Record<string, unknown> {
  return Object.fromEntries(Object.entries(map).map(([key, value]) => [key, change(value)]));
}

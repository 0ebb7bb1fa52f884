// From what a run held to what is kept of it: redacted, and cut to a size.

import { DAY, LongInt } from "../../core/index.js";
import type { RunRecord, RunSummary, StepRecord } from "../../core/run.js";
import { isMap } from "../../expr/values.js";
import type { Host } from "../../host/host.js";
import type { Secrets } from "../../host/secrets/secrets.js";
import { isSecretName } from "../../host/secrets/values.js";
import type { StoredRecord } from "../../host/store/runs/records.js";

const VALUE_CHARACTERS = 4000;
/** An item's values get less room than a resource's. */
const INNER_CHARACTERS = 500;
const ERROR_CHARACTERS = 2000;
export const MAX_STEPS = 1000;
/** More than the longest secret, so that no cut falls inside one that is not yet masked. */
const MARGIN = 20_000;
/** A name that is secret by itself. `key`, `auth` or `max_tokens` are everyday names in data. */
const PLAINLY_SECRET = /secret|passw|passphrase|credential|authorization|cookie|token$|(api|access|private).?key/i;

/** A redacted copy of about so many characters, which says where something was left out. */
export function abridge(value: unknown, { redact }: Secrets, characters = VALUE_CHARACTERS): unknown {
  let room = characters;
  function copy(inner: unknown): unknown {
    room -= 4;
    if (typeof inner === "string") {
      const fits = Math.max(room, 40);
      const text = redact(inner.slice(0, fits + MARGIN));
      room -= text.length;
      return text.length <= fits ? text : `${text.slice(0, fits)}… (${inner.length} characters)`;
    }
    if (Array.isArray(inner)) {
      const items: unknown[] = [];
      while (items.length < inner.length && room > 0) items.push(copy(inner[items.length]));
      return items.length < inner.length ? [...items, `… (${inner.length} items)`] : items;
    }
    if (!isMap(inner)) return inner instanceof LongInt ? inner.digits : inner;
    const [keys, entries]: [string[], [string, unknown][]] = [Object.keys(inner), []];
    for (const key of keys) {
      if (room <= 0) return Object.fromEntries([...entries, ["…", `(${keys.length} keys)`]]);
      const isSecret = PLAINLY_SECRET.test(key) && isSecretName(key);
      entries.push([String(copy(key)), isSecret ? "[redacted]" : copy(inner[key])]);
    }
    return Object.fromEntries(entries);
  }
  return copy(value);
}

export function abridgeError(text: string | undefined, secrets: Secrets): string | undefined {
  return text && String(abridge(text, secrets, ERROR_CHARACTERS));
}

const isInner = ({ key }: StepRecord): boolean => /[[(/]/.test(key);

/** Of too many steps, the resources and whatever went wrong come first. */
export function abridgeSteps(all: StepRecord[], secrets: Secrets): Pick<RunRecord, "steps" | "steps_left_out"> {
  const rankOf = (step: StepRecord): number => (!isInner(step) ? 0 : step.status !== "done" || step.error ? 1 : 2);
  const chosen = all.length > MAX_STEPS && new Set(all.toSorted((a, b) => rankOf(a) - rankOf(b)).slice(0, MAX_STEPS));
  const steps = (chosen ? all.filter((step) => chosen.has(step)) : all).map((step) => {
    const characters = isInner(step) ? INNER_CHARACTERS : VALUE_CHARACTERS;
    const [input, output] = [abridge(step.input, secrets, characters), abridge(step.output, secrets, characters)];
    return { ...step, input, output, error: abridgeError(step.error, secrets) };
  });
  return { steps, steps_left_out: all.length - steps.length || undefined };
}

export function countHandled(steps: StepRecord[]): number | undefined {
  return steps.filter(({ status, error }) => status === "done" && error).length || undefined;
}

export function shelfOf({ workflow, status }: RunSummary, isDurable: boolean): string {
  return `${isDurable ? "durable" : "plain"} ${status === "done" ? "done" : "other"} ${workflow}`;
}

/** Saves records that are already abridged, and prunes those that they push out. */
export async function saveRecords(host: Host, records: RunRecord[], isDurable: boolean): Promise<void> {
  const store = await host.store.runs();
  const rows = records.map(
    ({ input, output, steps, steps_left_out, ...summary }): StoredRecord => ({
      id: summary.id,
      shelf: shelfOf(summary, isDurable),
      endedAt: Date.parse(summary.started_at) + (summary.duration_ms ?? 0),
      summary: JSON.stringify(summary),
      detail: JSON.stringify({ input, output, steps, steps_left_out }),
    }),
  );
  await store.records.save(rows);
  const { keep, keep_durable, keep_days } = host.settings.runs;
  for (const shelf of new Set(rows.map(({ shelf }) => shelf))) {
    const dropped = await store.records.prune(shelf, isDurable ? keep_durable : keep, Date.now() - keep_days * DAY);
    await store.queue.remove(dropped);
  }
}

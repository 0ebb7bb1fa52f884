import { MINUTE, type Model, ModelError, type ModelListener, messageOf, warning } from "../core/index.js";
import type { Settings } from "../settings/settings.js";
import type { Selection } from "./backends.js";
import { checkSelection, openSelected } from "./open.js";
import { selectModel } from "./select.js";
import { switchingModel } from "./switching.js";

/** Each change of model loses the prompt cache, so one that was down is not asked again at once. */
const REST_MS = 10 * MINUTE;

interface Candidate {
  name: string;
  open(listener: ModelListener): Promise<Model>;
  opened?: Model;
  downAt: number;
}

/** Goes through `[agent] fallback` while `first` is down. The others are checked now, and opened when needed. */
export async function withFallbacks(first: Model, settings: Settings, listener: ModelListener): Promise<Model> {
  const nameOf = ({ backend, model }: Selection): string => [backend, model].filter(Boolean).join("/");
  const candidates: Candidate[] = [
    { name: `${first.backend}/${first.name}`, open: async () => first, opened: first, downAt: -Infinity },
  ];
  for (const model of settings.agent.fallback) {
    const selection = await selectModel(settings, { ...listener, emit() {} }, { model });
    checkSelection(selection, settings);
    candidates.push({
      name: nameOf(selection),
      open: (to) => openSelected(selection, settings, to),
      downAt: -Infinity,
    });
  }
  let current = first;

  return switchingModel(() => current, {
    async send(request, listener) {
      const isResting = ({ downAt }: Candidate): number => Number(Date.now() - downAt < REST_MS);
      const order = candidates.toSorted((a, b) => isResting(a) - isResting(b));
      for (let index = 0; ; index++) {
        const [candidate, next] = [order[index] as Candidate, order[index + 1]];
        try {
          candidate.opened ??= await candidate.open(listener);
          current = candidate.opened;
          return await current.send(request, listener);
        } catch (error) {
          listener.signal.throwIfAborted();
          const isDown = !candidate.opened || (error instanceof ModelError && error.fault === "down");
          if (isDown) candidate.downAt = Date.now();
          if (!isDown || !next) throw error;
          listener.emit(warning(`${messageOf(error)} Going on with ${next.name}.`));
        }
      }
    },
    close: async () => void (await Promise.all(candidates.map(({ opened }) => opened?.close()))),
  });
}

// What the editor's pickers hold: the mode, the model and the thinking level.
import type { SessionConfigOption, SessionConfigSelectOption, SessionModeState } from "@agentclientprotocol/sdk";
import type { ModelListener, PermissionMode } from "../../core/index.js";
import { PERMISSION_MODES, THINKING_LEVELS, UsageError } from "../../core/index.js";
import { serverBackends } from "../../models/backends.js";
import { namesInCatalog } from "../../models/catalog/entry.js";
import { listModels } from "../../models/choices.js";
import { settingsChoice } from "../../models/select.js";
import type { Runtime } from "../../runtime/runtime.js";
import { rememberedModel, type Session } from "../../runtime/session.js";
import type { Settings } from "../../settings/settings.js";

const MODES: Record<PermissionMode, { name: string; description: string }> = {
  "read-only": { name: "Read only", description: "Nothing is written or run." },
  plan: { name: "Plan", description: "Reads and runs anything, changes nothing, and proposes a plan." },
  ask: { name: "Ask", description: "Asks before it writes or runs anything." },
  "workspace-write": { name: "Workspace", description: "Writes inside the workspace, and runs commands in a sandbox." },
  "danger-full-access": { name: "Full access", description: "Writes anywhere, with no sandbox." },
};

/** Until the first turn has opened it, a model that the settings do not name in full has no name. */
const USUAL: SessionConfigSelectOption = { value: "default", name: "Default", description: "From Handloom's settings" };

export interface Pickers {
  modes(): SessionModeState;
  options(): SessionConfigOption[];
  set(id: string, value: unknown): void;
  /** Asks the user's model servers what they have. */
  findModels(signal: AbortSignal): Promise<void>;
  /** Opens the model that was picked, which waits for the next turn so that a running one keeps its own. */
  usePickedModel(listener: ModelListener): Promise<void>;
}

export async function createPickers(runtime: Runtime, session: Session): Promise<Pickers> {
  const { settings } = runtime.host;
  const { backend, model } = (await rememberedModel(runtime.host, settings)) ?? settingsChoice(settings);
  const usual = backend && model ? `${backend}/${model}` : USUAL.value;
  let offers: SessionConfigSelectOption[] = [];
  let picked: string | undefined;

  const inUse = (): string => (session.model ? `${session.model.backend}/${session.model.name}` : usual);

  function modelOptions(): SessionConfigSelectOption[] {
    const first = session.model && usual === USUAL.value ? [] : [usual];
    const own = [picked ?? [], inUse(), first, settings.agent.fallback, Object.keys(settings.models)].flat();
    const all = [...own.map((value) => (value === USUAL.value ? USUAL : { value, name: value })), ...offers];
    return [...new Map(all.map((each) => [each.value, each])).values()];
  }

  return {
    modes: () => ({
      currentModeId: runtime.mode,
      availableModes: PERMISSION_MODES.map((id) => ({ id, ...MODES[id] })),
    }),
    options: () => [
      {
        ...({ id: "mode", name: "Mode", category: "mode", type: "select" } as const),
        currentValue: runtime.mode,
        options: PERMISSION_MODES.map((value) => ({ value, ...MODES[value] })),
      },
      {
        ...({ id: "model", name: "Model", category: "model", type: "select" } as const),
        currentValue: picked ?? inUse(),
        options: modelOptions(),
      },
      {
        ...({ id: "thinking", name: "Thinking", category: "thought_level", type: "select" } as const),
        currentValue: session.thinking,
        options: THINKING_LEVELS.map((value) => ({ value, name: `Thinking: ${value}` })),
      },
    ],
    set(id, value) {
      if (id === "mode") session.setMode(oneOf(PERMISSION_MODES, id, value));
      else if (id === "thinking") session.thinking = oneOf(THINKING_LEVELS, "thinking level", value);
      else if (id !== "model") throw new UsageError(`There is no option ${id}. Use mode, model or thinking.`);
      // An editor may send the model that it remembers before the list is whole.
      else if (typeof value === "string" && value.trim()) picked = value === inUse() ? undefined : value;
      else throw new UsageError("Name a model, as in anthropic/claude-haiku-4-5.");
    },
    async findModels(signal) {
      offers = await offersFor(settings, signal);
    },
    async usePickedModel(listener) {
      const wanted = picked;
      if (!wanted) return;
      await session.useModel(listener, wanted === USUAL.value ? { backend, model } : { model: wanted });
      if (picked === wanted) picked = undefined;
    },
  };
}

function oneOf<Choice extends string>(choices: readonly Choice[], what: string, value: unknown): Choice {
  const choice = choices.find((each) => each === value);
  if (!choice) throw new UsageError(`There is no ${what} ${value}. Use one of ${choices.join(", ")}.`);
  return choice;
}

/** A picker has no field to type a name in, so a provider whose key is set is listed with all its known models. */
async function offersFor(settings: Settings, signal: AbortSignal): Promise<SessionConfigSelectOption[]> {
  const backends = serverBackends(settings);
  return (await listModels(settings, signal)).flatMap(({ backend, model, note }) => {
    const others = model === backends.get(backend)?.defaultModel ? namesInCatalog(backend) : [];
    return [model, ...others].map((name) => ({
      value: `${backend}/${name}`,
      name: `${backend}/${name}`,
      description: note,
    }));
  });
}

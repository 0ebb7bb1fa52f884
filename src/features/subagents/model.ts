import type { ModelSetup } from "../../agent/agent.js";
import { type Model, ModelError, messageOf, type Turn, warning } from "../../core/index.js";
import { openAgentModel } from "../../models/agent-model.js";
import { isEmbedded, type ModelChoice, serverBackends } from "../../models/backends.js";
import { openModel } from "../../models/open.js";
import { switchingModel } from "../../models/switching.js";
import type { Settings } from "../../settings/settings.js";
import type { AgentDefinition } from "./definitions.js";

/** What other agents' files write for a class of model. No backend knows these names. */
const NO_MODEL = /^(inherit|default|sonnet|opus|haiku)$/i;

/** The agent's own model where that works, else its parent's. `close` ends only what was opened here. */
export async function openSubagentModel(
  agent: AgentDefinition,
  settings: Settings,
  parent: Turn,
  turn: Turn,
): Promise<ModelSetup & Pick<Model, "close">> {
  const inherited = parent.model ?? (await openAgentModel(settings, turn));
  const giveUp = (error: unknown): undefined => {
    turn.emit(warning(`The agent ${agent.name} uses ${inherited.name}, not ${agent.model}: ${messageOf(error)}`));
  };
  const openOwn = async (name: string): Promise<Model> =>
    openModel(settings, turn, choiceFor(name, agent, inherited, settings));
  const { model: wanted = inherited.name } = agent;
  const own = wanted === inherited.name || NO_MODEL.test(wanted) ? undefined : await openOwn(wanted).catch(giveUp);
  return {
    model: own ? orInherited(own, inherited, giveUp) : inherited,
    thinking: agent.thinking ?? settings.agent.thinking,
    async close() {
      await own?.close();
      if (!parent.model) await inherited.close();
    },
  };
}

/** A project's file stays on the backends that the user chose, and never downloads or starts a model. */
function choiceFor(name: string, { isUsers }: AgentDefinition, parent: Model, settings: Settings): ModelChoice {
  const [prefix = "", rest] = name.split(/\/(.+)/);
  const isOpen = isUsers
    ? serverBackends(settings).has(prefix) || isEmbedded(prefix)
    : prefix === parent.backend || Object.hasOwn(settings.providers, prefix);
  const choice = rest && isOpen ? { backend: prefix, model: rest } : { backend: parent.backend, model: name };
  if (isEmbedded(choice.backend) && !isUsers) throw new ModelError("a project's agent may not load a local model.");
  return choice;
}

/** Most servers say only at the first request that they do not have a model. */
function orInherited(own: Model, inherited: Model, giveUp: (error: unknown) => void): Model {
  let current = own;
  let hasAsked = false;
  return switchingModel(() => current, {
    close: own.close,
    async send(request, listener) {
      const isFirst = !hasAsked;
      hasAsked = true;
      return current.send(request, listener).catch((error) => {
        if (!isFirst || !(error instanceof ModelError)) throw error;
        giveUp(error);
        current = inherited;
        return current.send(request, listener);
      });
    },
  });
}

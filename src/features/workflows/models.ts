import type { Call, Model, ModelListener, ModelReply, ModelRequest } from "../../core/index.js";
import { ModelError, messageOf, UsageError, warning } from "../../core/index.js";
import { openAgentModel } from "../../models/agent-model.js";
import { CUSTOM_KEY, isEmbedded, type ModelChoice, serverBackends } from "../../models/backends.js";
import { openModel } from "../../models/open.js";
import { selectModel } from "../../models/select.js";
import type { Settings } from "../../settings/settings.js";
import type { Config } from "../../workflow/index.js";

/** The model that a file names, and kdeps' settings for its backend. */
export interface WantedModel {
  name?: string;
  llm?: Config["llm"];
}

export interface ModelAnswer {
  reply: ModelReply;
  /** The one that answered, which may be the agent's. */
  model: Pick<Model, "backend" | "name">;
}

/** How servers say that they have no such model. Any other failure must not send the prompt somewhere else. */
const NO_SUCH_MODEL =
  /^Ollama does not have|refused the request \((404|.*((invalid|unknown|unsupported|not a valid) model|model.*not.(found|exist)))/i;

export interface WorkflowModels {
  ask(wanted: WantedModel, request: ModelRequest, call: Call): Promise<ModelAnswer>;
  close(): Promise<void>;
}

/** The models of `chat` resources. Each is opened once, and the agent's stands in for one that is not there. */
export function createWorkflowModels(settings: Settings): WorkflowModels {
  const opened = new Map<string, Promise<Model>>();
  const missing = new Set<string>();

  function open(key: string, own: Settings, choice: ModelChoice, call: Call): Promise<Model> {
    const model = opened.get(key) ?? (key ? openModel : openAgentModel)(own, listenerOf(call), choice);
    opened.set(key, model);
    model.catch(() => opened.delete(key));
    return model;
  }

  async function agentsModel(call: Call): Promise<Model> {
    return call.turn.model ?? open("", settings, {}, call);
  }

  /** Undefined where the agent's model is the one to ask. */
  async function choiceFor({ name, llm }: WantedModel, call: Call): Promise<ModelChoice | undefined> {
    const model = name ?? llm?.models[0];
    // kdeps calls a llamafile `file`.
    if (llm?.backend) return { backend: llm.backend === "file" ? "llamafile" : llm.backend, model };
    if (llm?.baseUrl) return { backend: "openai", model };
    if (!model || model === call.turn.model?.name) return undefined;
    const { backend } = call.turn.model ?? (await selectModel(settings, { ...call, emit() {} }, {}));
    return { backend, model };
  }

  async function ask(wanted: WantedModel, request: ModelRequest, call: Call): Promise<ModelAnswer> {
    const send = async (model: Model): Promise<ModelAnswer> => ({
      model,
      reply: await model.send(request, listenerOf(call)),
    });
    const choice = await choiceFor(wanted, call);
    const key = JSON.stringify([choice, wanted.llm]);
    if (!choice || missing.has(key)) return send(await agentsModel(call));
    // A name in a file is no reason to download gigabytes.
    const mayTry = wanted.llm?.backend || !isEmbedded(choice.backend ?? "");
    try {
      if (mayTry) return await send(await open(key, withLlm(settings, wanted, choice), choice, call));
    } catch (error) {
      const isNoFile = error instanceof UsageError && isEmbedded(choice.backend ?? "");
      if (!isNoFile && !(error instanceof ModelError && NO_SUCH_MODEL.test(messageOf(error)))) throw error;
    }
    const model = await agentsModel(call);
    const lack = `${choice.backend} does not have ${choice.model ?? "a model"}`;
    if (!missing.has(key)) call.emit(warning(`${lack}, so workflows use ${model.backend}/${model.name}.`));
    missing.add(key);
    return send(model);
  }

  return {
    ask,
    close: async () =>
      void (await Promise.allSettled([...opened.values()].map(async (model) => (await model).close()))),
  };
}

/** The reply is the workflow's business, not the screen's. It only shows that the call is alive. */
function listenerOf({ signal, emit, progress }: Call): ModelListener {
  return { signal, emit: (event) => (event.type === "notice" ? emit(event) : progress({})) };
}

/** The settings with kdeps' address and key for the backend. */
function withLlm(settings: Settings, { llm }: WantedModel, { backend = "" }: ModelChoice): Settings {
  const keyName = llm?.baseUrl ? CUSTOM_KEY : serverBackends(settings).get(backend)?.keys[0];
  const env = keyName && llm?.apiKey ? { ...settings.env, [keyName]: llm.apiKey } : settings.env;
  if (!llm?.baseUrl) return { ...settings, env };
  // The agent's own key is not meant for this address.
  const agent = { ...settings.agent, backend, base_url: llm.baseUrl, model: "" };
  return { ...settings, agent, env: { ...env, [CUSTOM_KEY]: llm.apiKey } };
}

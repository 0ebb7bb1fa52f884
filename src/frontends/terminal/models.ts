import type { ModelName } from "../../core/index.js";
import type { ModelChoice } from "../../models/backends.js";
import { settingsChoice } from "../../models/select.js";
import { rememberedModel } from "../../runtime/session.js";
import type { Chat } from "./types.js";

export function nameOf({ backend, name }: ModelName): string {
  return `${backend}/${name}`;
}

export async function useModel(
  { session, display }: Chat,
  signal: AbortSignal,
  choice?: ModelChoice,
): Promise<ModelName> {
  return session.useModel({ signal, emit: (event) => void display.show(event) }, choice);
}

/** Switches, and remembers the choice for every start at which the settings name no model. */
export async function chooseModel(chat: Chat, signal: AbortSignal, choice: ModelChoice): Promise<ModelName> {
  const model = await useModel(chat, signal, choice);
  const preferences = chat.runtime.host.store.records<ModelChoice>("preference");
  if (!isConfigured(chat)) await preferences.set("user", "model", { backend: model.backend, model: model.name });
  return model;
}

/** Offers what this machine can use. */
export async function pickModel(chat: Chat, title: string, signal: AbortSignal): Promise<ModelChoice | undefined> {
  const { listModels } = await import("../../models/choices.js");
  const found = await listModels(chat.runtime.host.settings, signal);
  const choices = found.map(({ backend, model, note }) => ({ value: nameOf({ backend, name: model }), note }));
  const current = chat.session.model && nameOf(chat.session.model);
  if (current && !choices.some(({ value }) => value === current)) choices.unshift({ value: current, note: "in use" });
  const picked = await chat.display.pick(title, choices, signal, current);
  return picked ? { model: picked } : undefined;
}

/** Opens the model of the settings, else the remembered one, else asks. False if the user chose none. */
export async function ensureModel(chat: Chat, signal: AbortSignal): Promise<boolean> {
  if (chat.session.model) return true;
  const { host } = chat.runtime;
  const remembered = await rememberedModel(host, host.settings);
  if (isConfigured(chat) || remembered || !chat.display.isInteractive) {
    await useModel(chat, signal, remembered);
    return true;
  }
  const choice = await pickModel(chat, "Choose a model. Those under local/ run on this machine.", signal);
  if (choice) await chooseModel(chat, signal, choice);
  else chat.display.say("No model is chosen. Use /model, or set a provider's key, such as ANTHROPIC_API_KEY.");
  return choice !== undefined;
}

function isConfigured({ runtime }: Chat): boolean {
  const { backend, model } = settingsChoice(runtime.host.settings);
  return !!(backend || model);
}

import { chooseModel, nameOf, pickModel } from "../models.js";
import { clean } from "../text.js";
import type { Command } from "../types.js";

export const model: Command = {
  name: "model",
  description: "List the models, or switch to [backend/]name",
  async run(chat, input, signal) {
    const choice = input ? { model: input } : await pickModel(chat, "Choose a model.", signal);
    return choice && `Now using ${clean(nameOf(await chooseModel(chat, signal, choice)))}.`;
  },
};

import { UsageError } from "../../../core/errors.js";
import { chooseModel, nameOf, pickModel } from "../models.js";
import { clean } from "../text.js";
import type { Command } from "../types.js";

export const model: Command = {
  name: "model",
  description: "List the models, or switch to [backend/]name",
  async run(chat, input, signal) {
    // kdeps' `/model tool set rounds 50` would be taken for a model's name, and remembered.
    if (/^tool(\s|$)/i.test(input))
      throw new UsageError("/model only chooses a model. Set max_rounds and the like under [agent] in config.toml.");
    const choice = input ? { model: input } : await pickModel(chat, "Choose a model.", signal);
    return choice && `Now using ${clean(nameOf(await chooseModel(chat, signal, choice)))}.`;
  },
};

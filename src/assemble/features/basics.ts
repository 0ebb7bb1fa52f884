import { ask } from "../../tools/agents/ask.js";
import { toolSearch } from "../../tools/agents/tool-search.js";
import { fileTools } from "../../tools/files/index.js";
import { secretNames } from "../../tools/safety/secrets.js";
import { shellTools } from "../../tools/shell/index.js";
import { todo } from "../../tools/state/todo.js";
import type { FeatureMaker } from "../types.js";

/** Files, the shell, the plan and the way to every other tool. */
export const basics: FeatureMaker = ({ host, registry }) => ({
  tools: [...[...fileTools, ...shellTools, todo, secretNames, ask].map((make) => make(host)), toolSearch(registry)],
});

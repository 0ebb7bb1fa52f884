import { collectionsCommand } from "../../tools/retrieval/command.js";
import { retrievalTools } from "../../tools/retrieval/index.js";
import type { FeatureMaker } from "../types.js";

export const retrieval: FeatureMaker = ({ host }) => ({
  tools: retrievalTools.map((make) => make(host)),
  commands: [collectionsCommand(host)],
});

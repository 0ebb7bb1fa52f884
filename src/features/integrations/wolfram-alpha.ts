import { defineTool, QUERY, QUERY_SYNONYMS, type Tool } from "../../core/tool.js";
import type { Host } from "../../host/host.js";
import { clientFor } from "../../host/net/service.js";

const WOLFRAM = {
  name: "wolfram",
  title: "Wolfram Alpha",
  baseUrl: "https://api.wolframalpha.com",
  keys: ["WOLFRAM_APP_ID"],
  keyIn: { query: "appid" },
};
const NO_ANSWER = 501;

export function wolframAlpha({ settings }: Host): Tool {
  const client = clientFor(WOLFRAM, settings);
  return defineTool({
    name: "wolfram_alpha",
    description: "Get a short answer from Wolfram Alpha: mathematics, science, units, dates and facts.",
    parameters: QUERY,
    synonyms: { query: [...QUERY_SYNONYMS, "expression"] },
    clearance: "read",
    access: () => ({ url: client.url }),
    annotations: { openWorld: true },
    available: client.hasKey,

    async run({ query }, call) {
      const { status, text } = await client.send(
        { path: "/v1/result", query: { i: query }, expected: NO_ANSWER },
        call,
      );
      return status === NO_ANSWER ? "Wolfram Alpha has no short answer. Try a simpler wording." : text;
    },
  });
}

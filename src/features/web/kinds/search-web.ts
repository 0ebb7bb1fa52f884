import { objectOf, ToolError } from "../../../core/index.js";
import { unknown } from "../../../workflow/format/graph.js";
import { about, compileText, defineKind, type Scope, TEXT } from "../../../workflow/index.js";
import { isProvider, type ProviderName, searcherFor } from "../search.js";

export const searchWeb = defineKind({
  key: "searchWeb",
  isUnwatched: () => true,
  description: "Searches the web.",
  output: "`{results, count, query, provider, json}`.",
  schema: objectOf(["query"], {
    query: about(TEXT, "The words to search for."),
    provider: { ...TEXT, description: "ddg, brave, bing or tavily. The default is that of web_search." },
    connectionName: about(
      TEXT,
      "One of kdeps' search connections, for its key. By default the key is that of web_search.",
    ),
    maxResults: about({ type: ["integer", "string"] }, "The most hits to give."),
  }),
  timeout: { ms: 15_000 },

  compile({ connectionName }, field) {
    const words = compileText(field.at("query"));
    const named = compileText(field.at("provider"));
    const count = compileText(field.at("maxResults"));

    return async (scope) => {
      const query = words(scope).trim();
      if (!query) throw new ToolError("The query is empty. Give words to search for.");
      const key = connectionName && keyOf(connectionName, scope);
      const options = { provider: providerOf(named(scope)), key, timeoutMs: 0 };
      const { provider, search } = searcherFor(scope.run.services.host.settings, options);
      const results = await search(query, Number.parseInt(count(scope), 10) || undefined, scope.call);
      const output = { results, count: results.length, query, provider: provider === "duckduckgo" ? "ddg" : provider };
      return { ...output, json: JSON.stringify(output) };
    };
  },
});

function providerOf(written: string): ProviderName | undefined {
  const name = written.trim().toLowerCase().replace(/^ddg$/, "duckduckgo");
  if (name === "" || isProvider(name)) return name || undefined;
  throw new ToolError(`There is no search provider ${written}. Use ddg, brave, bing or tavily.`);
}

function keyOf(name: string, { run }: Scope): string {
  const known = run.workflow?.config.search ?? new Map();
  const connection = known.get(name);
  if (!connection) throw new ToolError(unknown("search connection", name, known));
  return connection.apiKey;
}

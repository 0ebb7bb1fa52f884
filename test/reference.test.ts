// The reference pages are made from the code. After a change, `npx vitest run test/reference -u` writes them.
import { expect, test } from "vitest";
import { SCHEMA } from "../src/runtime/features.js";
import { workspace } from "./support/toolbox.js";

const cell = (text = "") => text.replaceAll("|", "\\|").replaceAll("\n", " ");
const code = (text) => `\`${text}\``;
const table = (head, rows) =>
  [head, head.map(() => "---"), ...rows].map((row) => `| ${row.map(cell).join(" | ")} |`).join("\n");

/** What makes the conditional tools exist. */
const CONDITIONS = [
  ...[
    "SERPAPI_API_KEY",
    "EXA_API_KEY",
    "PERPLEXITY_API_KEY",
    "WOLFRAM_APP_ID",
    "ZAPIER_NLA_API_KEY",
    "GOOGLE_API_KEY",
    "COHERE_API_KEY",
    "VOYAGEAI_API_KEY",
    "JINA_API_KEY",
    "HANDLOOM_RAG_BASE_URL",
  ].map((name) => [code(name), { env: { [name]: "x" } }]),
  ["plan mode", { permission: "plan" }],
  ["a database", { env: { HANDLOOM_SQL_DB_PATH: "a.db" } }],
  [code("[lsp] write_through"), { config: "[lsp]\nenable = true\nwrite_through = true" }],
  [code("[debug] enable"), { config: "[debug]\nenable = true" }],
  [code("[browser] enabled"), { config: "[browser]\nenabled = true" }],
];

function describeTool(tool, condition) {
  const { properties = {}, required = [] } = tool.parameters;
  const parameters = Object.entries(properties).map(([name, { type = "any", enum: choices, description }]) => {
    return `- ${code(name)} (${choices?.join(", ") ?? type}${required.includes(name) ? ", required" : ""})${description ? `: ${description}` : ""}`;
  });
  const aliases = [...(tool.aliases ?? []), ...Object.keys(tool.variants ?? {})];
  const facts = [
    `Clearance: ${tool.clearanceFor ? "up to " : ""}${tool.clearance}.`,
    tool.advertised === true && "Advertised.",
    typeof tool.advertised === "function" && "Announced when it is of use.",
    tool.lean && "Lean.",
    condition && `Needs ${condition}.`,
    aliases.length > 0 && `Aliases: ${aliases.join(", ")}.`,
  ];
  const description = tool.name === "tool_search" ? tool.description.replace(/ There are.*/, "") : tool.description;
  return [`## ${tool.name}`, description, parameters.join("\n"), facts.filter(Boolean).join(" ")]
    .filter(Boolean)
    .join("\n\n");
}

test("the tool reference is current", async () => {
  const sections = new Map();
  for (const [condition, options] of [[undefined, {}], ...CONDITIONS]) {
    for (const tool of (await workspace(options)).runtime.registry.list()) {
      if (!sections.has(tool.name)) sections.set(tool.name, describeTool(tool, condition));
    }
  }
  const intro =
    "# Tool reference\n\nGenerated from the code. [Tools](tools.md) explains clearances, tool sets and aliases.";
  await expect(`${[intro, ...sections.values()].join("\n\n")}\n`).toMatchFileSnapshot("../docs/tool-reference.md");
});

function rowsOf(field, key, isHarmless = false) {
  const harmless = isHarmless || field.harmless !== undefined;
  const join = (name) => (key ? `${key}.${name}` : name);
  if (field.properties)
    return Object.entries(field.properties).flatMap(([name, inner]) =>
      join(name) === "agents" ? [] : rowsOf(inner, join(name), harmless),
    );
  if (field.additionalProperties) return rowsOf(field.additionalProperties, join("NAME"));
  if (field.items?.properties) return rowsOf(field.items, `${key}[]`);
  const fallback = field.format === "duration" && field.default ? `${field.default / 1000}s` : field.default;
  const type = field.enum?.join(", ") ?? field.format ?? [field.type].flat().join(" or ");
  return [[code(key), type, `${fallback ?? ""}` && code(fallback), field.description, harmless ? "yes" : ""]];
}

test("the settings reference is current", async () => {
  const intro = `# Settings reference

Generated from the code. [Settings](settings.md) says where these go. \`rules[]\` is written \`[[rules]]\`, and
\`[agents.NAME]\` takes any \`agent\` key and \`identity\`. The last column marks what a project may set before it is
trusted, as long as the value loosens nothing.`;
  const page = `${intro}\n\n${table(["Key", "Type", "Default", "Meaning", "Untrusted"], rowsOf(SCHEMA, ""))}\n`;
  await expect(page).toMatchFileSnapshot("../docs/settings-reference.md");
});

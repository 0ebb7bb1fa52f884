// The reference pages are made from the code. After a change, `npx vitest run test/reference -u` writes them.
import { expect, test } from "vitest";
import { formatBytes, formatDuration } from "../src/core/index.js";
import { COLLECTION_FUNCTIONS } from "../src/expr/builtins/collections.js";
import { CONVERSION_FUNCTIONS } from "../src/expr/builtins/conversions.js";
import { DATE_FUNCTIONS } from "../src/expr/builtins/dates.js";
import { NUMBER_FUNCTIONS } from "../src/expr/builtins/numbers.js";
import { PREDICATE_FUNCTIONS } from "../src/expr/builtins/predicates.js";
import { STRING_FUNCTIONS } from "../src/expr/builtins/strings.js";
import { USUAL } from "../src/features/code/lsp/commands.js";
import { BUILT_IN } from "../src/features/debug/dap/adapters.js";
import { gateFlags, modelFlags, placeFlags } from "../src/frontends/cli/flags.js";
import { buildProgram } from "../src/frontends/cli/program.js";
import { allCommands, KEYS } from "../src/frontends/terminal/commands/index.js";
import { serverBackends } from "../src/models/backends.js";
import { LOCAL_MODELS } from "../src/models/local/catalog.js";
import { SCHEMA } from "../src/runtime/features.js";
import { VARIABLES } from "../src/settings/overrides.js";
import { INFO, SOURCES } from "../src/workflow/engine/lookup.js";
import { AGENCY, COMPONENT, DURATION, RESOURCE, WORKFLOW } from "../src/workflow/index.js";
import { allKinds } from "../src/workflow/kinds/index.js";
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
    "# Tool reference\n\nGenerated from the code. [Tools](tools.md) explains tool sets, and [Permissions](permissions.md) clearances.";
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

/** `agent.model` for `{ agent: { model } }`, with any value that is not the variable's own. */
function settingOf(nested, key) {
  if (typeof nested !== "object") return code(nested === "VALUE" ? key : `${key} = "${nested}"`);
  const [[name, inner]] = Object.entries(nested);
  return settingOf(inner, key ? `${key}.${name}` : name);
}

/** The tables of what is built in, by their heading. */
const builtIns = (settings) => ({
  Variables: table(
    ["Variable", "Sets"],
    Object.entries(VARIABLES).map(([name, toSettings]) => [code(`HANDLOOM_${name}`), settingOf(toSettings("VALUE"))]),
  ),
  Backends: table(
    ["Backend", "Format", "Key", "Default model"],
    [...serverBackends(settings)].map(([name, { format, cloud, keys, defaultModel }]) => [
      code(name),
      cloud ? "By the model" : name === "openai" ? `responses; with a base URL, ${format}` : format,
      keys.map(code).join(", "),
      defaultModel && code(defaultModel),
    ]),
  ),
  "Local models": table(
    ["Model, best first", "Download", "Chosen from this much memory"],
    LOCAL_MODELS.map(({ repo, downloadBytes, memoryBytes }) => [
      code(repo),
      formatBytes(downloadBytes),
      memoryBytes ? formatBytes(memoryBytes) : "Any",
    ]),
  ),
  "Language servers": table(
    ["Language", "The first that is on PATH"],
    Object.entries(USUAL).map(([language, commands]) => [language, commands.map(code).join(", ")]),
  ),
  "Debug adapters": table(
    ["Adapter", "Chosen for", "To install"],
    BUILT_IN.map(({ name, extensions, install }) => [
      code(name),
      extensions?.map(code).join(", ") || "An executable",
      install,
    ]),
  ),
});

test("the settings reference is current", async () => {
  const intro = `# Settings reference

Generated from the code. [Settings](settings.md) says where these go. \`rules[]\` is written \`[[rules]]\`, and
\`[agents.NAME]\` takes any \`agent\` key and \`identity\`. The last column marks what a project may set before it is
trusted, as long as the value loosens nothing.`;
  const keys = table(["Key", "Type", "Default", "Meaning", "Untrusted"], rowsOf(SCHEMA, ""));
  const tables = Object.entries(builtIns((await workspace()).runtime.host.settings));
  const page = `${[intro, keys, ...tables.map(([title, rows]) => `## ${title}\n\n${rows}`)].join("\n\n")}\n`;
  await expect(page).toMatchFileSnapshot("../docs/settings-reference.md");
});

const FLAG_GROUPS = { Model: modelFlags(), Gate: gateFlags(), Place: placeFlags() };

function flagTable(options) {
  const meaningOf = ({ description, argChoices = [] }) =>
    argChoices.every((choice) => description.includes(choice))
      ? description
      : `${description}: ${argChoices.join(", ")}`;
  return table(
    ["Flag", "Meaning"],
    options.map((option) => [code(option.flags), meaningOf(option)]),
  );
}

/** A command's section, and those of the commands under it. */
function describeCommand(command, parents = []) {
  const path = [...parents, command.name()];
  const operands = command.registeredArguments.map((operand) => {
    const name = `${operand.name().toUpperCase()}${operand.variadic ? "..." : ""}`;
    return operand.required ? name : `[${name}]`;
  });
  const isAmong = (options) => (option) => options.some(({ long }) => long === option.long);
  const groups = Object.entries(FLAG_GROUPS).filter(([, options]) => options.every(isAmong(command.options)));
  const own = command.options.filter((option) => !groups.some(([, options]) => isAmong(options)(option)));
  const links = groups.map(([name]) => `[${name.toLowerCase()}](#${name.toLowerCase()}-flags)`);
  const summary = `${code([...path, ...operands].join(" "))}: ${command.description().replace(/\.$/, "")}.`;
  return [
    `## ${path.join(" ")}`,
    links.length > 0 ? `${summary} It takes the ${links.join(", ")} flags.` : summary,
    ...(own.length > 0 ? [flagTable(own)] : []),
    ...command.commands.flatMap((inner) => describeCommand(inner, path)),
  ];
}

test("the command reference is current", async () => {
  const intro = `# Command reference

Generated from the code. [Commands](commands.md) explains headless turns, sessions and exit codes, and
[The terminal](terminal.md) what you can type there.`;
  const { runtime } = await workspace({ config: "[debug]\nenable = true" });
  const slash = allCommands(runtime).map(({ name, description }) => [code(`/${name}`), description]);
  const typed = [`## Slash commands`, table(["Command", "Does"], slash), "## Keys", table(["Key", "Does"], KEYS)];
  const groups = Object.entries(FLAG_GROUPS).map(([name, options]) => `## ${name} flags\n\n${flagTable(options)}`);
  const page = [intro, ...describeCommand(buildProgram()), ...groups, ...typed].join("\n\n");
  await expect(`${page}\n`).toMatchFileSnapshot("../docs/command-reference.md");
});

/** Where the manual says more of a kind. */
const MORE = {
  approval: "runs.md#approvals",
  browser: "browser.md#in-workflows",
  chat: "workflows.md#kinds",
  codeIntelligence: "code.md#in-workflows",
  email: "workflows.md#email",
  exec: "workflows.md#values-stay-data",
  httpClient: "web.md#in-workflows",
  loader: "documents.md",
  python: "workflows.md#kinds",
  searchLocal: "search.md#ranked-search",
  sql: "data.md#sql-in-workflows",
  transcribe: "documents.md#audio",
};

function typeOf({ enum: choices, type = "any", items, description = "" }) {
  if (choices) return choices.join(", ");
  if (description.endsWith(DURATION.description)) return "duration";
  if (items?.type) return `list of ${items.type}s`;
  return [type].flat().join(" or ").replace("array", "list").replace("object", "map");
}

/** A row for each field that holds a value. */
function fieldRows(schema, path = "", isRequired = false) {
  const join = (name) => (path ? `${path}.${name}` : name);
  if (schema.properties)
    return Object.entries(schema.properties).flatMap(([name, inner]) =>
      fieldRows(inner, join(name), schema.required?.includes(name)),
    );
  if (schema.items?.properties) return fieldRows(schema.items, `${path}[]`);
  if (schema.additionalProperties?.properties && !schema.description)
    return fieldRows(schema.additionalProperties, join("NAME"));
  const meaning = schema.description?.replace(DURATION.description, "").trim();
  expect(meaning, `${path} needs a description`).toBeTruthy();
  return [[code(path), `${typeOf(schema)}${isRequired ? ", required" : ""}`, meaning]];
}

const fieldTable = (schema) => table(["Field", "Type", "Meaning"], fieldRows(schema));

function describeKind({ key, description, schema, output, timeout }) {
  if (!schema.properties) return `### ${key}\n\n${description}`;
  const facts = [
    description,
    timeout && `Its \`timeout\` is ${formatDuration(timeout.ms)} by default.`,
    timeout?.variable && `${code(`HANDLOOM_${timeout.variable}`)} changes that.`,
    MORE[key] && `[More](${MORE[key]}).`,
  ];
  const gives = typeof output === "string" ? `Output: ${output}` : table(["For", "Output"], Object.entries(output));
  return [`### ${key}`, facts.filter(Boolean).join(" "), fieldTable(schema), gives].join("\n\n");
}

const FUNCTIONS = {
  Strings: STRING_FUNCTIONS,
  Numbers: NUMBER_FUNCTIONS,
  Predicates: PREDICATE_FUNCTIONS,
  Collections: COLLECTION_FUNCTIONS,
  Conversion: CONVERSION_FUNCTIONS,
  Time: DATE_FUNCTIONS,
};

test("the workflow reference is current", async () => {
  const kinds = allKinds(await (await workspace()).runtime.kinds());
  const ownFields = ({ properties: { apiVersion, kind, metadata, ...properties } }) => fieldTable({ properties });
  const page = `# Workflow reference

Generated from the code, as is [the JSON Schema](../schema/kdeps-v1.schema.json) for editors.
[Write a workflow](guides/write-a-workflow.md) teaches the format, and [Workflows](workflows.md) gives its rules.

\`routes[].path\` is a key of each entry in the list \`routes\`. A duration is written as \`500ms\`, \`30s\` or \`1h30m\`, and a
bare number is seconds.

The kinds: ${kinds.map(({ key }) => `[${key}](#${key.toLowerCase()})`).join(", ")}.

## A resource

A resource has one action, under the name of its [kind](#kinds). \`before\` and \`after\` are lists of expressions or further
actions, which run around it.

${fieldTable({ properties: RESOURCE, required: ["actionId"] })}

## Kinds

Each also takes a \`timeout\`.

${kinds.map(describeKind).join("\n\n")}

## Manifests

Each has \`apiVersion: kdeps.io/v1\`, a \`kind\` of \`Workflow\`, \`Component\` or \`Agency\`, and these:

${fieldTable({ properties: { metadata: WORKFLOW.properties.metadata } })}

### workflow.yaml

${ownFields(WORKFLOW)}

### component.yaml

${ownFields(COMPONENT)}

### agency.yaml

${ownFields(AGENCY)}

## Functions

These are the builtins of [expressions](expressions.md).

${table(
  ["For", "Functions"],
  Object.entries(FUNCTIONS).map(([group, functions]) => [group, code(Object.keys(functions).join(" "))]),
)}

The second argument of \`get\` may name a source: ${[...SOURCES.keys()].map(code).join(", ")}.

\`info\` takes ${Object.keys(INFO).map(code).join(", ")}.
`;
  await expect(page).toMatchFileSnapshot("../docs/workflow-reference.md");
});

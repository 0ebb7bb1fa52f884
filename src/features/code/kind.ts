import { objectOf, ToolError } from "../../core/index.js";
import { compileGlob } from "../../host/files/glob.js";
import {
  COUNT,
  compileCount,
  compileFields,
  compileTexts,
  defineKind,
  FLAG,
  type Kind,
  NO_EFFECT,
  TEXT,
  TEXTS,
} from "../../workflow/index.js";
import type { CodeContext, CodeService, Definition, Found, Place, Problem } from "./types.js";

type Question = Record<"path" | "query" | "symbol" | "language", string>;
type Item = Place | Definition | Problem;

/** Each operation, with the key under which it lists what it found. */
const RESULT_KEYS = new Map([
  ["symbolSearch", "symbols"],
  ["documentSymbols", "symbols"],
  ["definition", "definitions"],
  ["references", "references"],
  ["hover", "hover"],
  ["diagnostics", "diagnostics"],
]);

export const codeIntelligence = ({ host, contextFor }: CodeService): Kind =>
  defineKind({
    key: "codeIntelligence",
    description: "Finds symbols, definitions, references and diagnostics, as the code tools do.",
    schema: objectOf(["operation"], {
      ...{ operation: TEXT, path: TEXT, query: TEXT, symbol: TEXT, language: TEXT, languageId: TEXT },
      ...{ pattern: TEXT, include: TEXTS, exclude: TEXTS, limit: COUNT },
      context: { ...COUNT, description: `${NO_EFFECT}each result is one line.` },
      recursive: { ...FLAG, description: `${NO_EFFECT}a folder is always searched to its full depth.` },
      ...{ topic: TEXT, extensions: TEXTS, graphDBPath: TEXT },
    }),
    compile(spec, field) {
      const lacking = (name: string): string =>
        `Handloom has no ${name} operation. Use one of ${[...RESULT_KEYS.keys()].join(", ")}.`;
      if (!RESULT_KEYS.has(spec.operation) && !spec.operation.includes("{{"))
        field.at("operation").report("warning", lacking(spec.operation));
      const languageKey = spec.languageId ? "languageId" : "language";
      const fields = compileFields(field, ["operation", "path", "query", "symbol", languageKey, "pattern"], {
        include: compileTexts,
        exclude: compileTexts,
        limit: compileCount,
      });

      return async (scope) => {
        const { operation: name, pattern, include, exclude, limit, ...given } = fields(scope);
        const key = RESULT_KEYS.get(name);
        if (!key) throw new ToolError(lacking(name));
        const question = { ...given, path: given.path || ".", language: given[languageKey] };
        const { items, note } = await ask(name, question, await contextFor(scope.call));

        const wanted = [pattern, ...include].filter(Boolean);
        const unwanted = exclude.filter(Boolean);
        const rows = items
          .map((item) => ({ file: host.paths.show(item.path), line: item.line, ...factsOf(item) }))
          .filter(({ file }) => (wanted.length === 0 || matches(file, wanted)) && !matches(file, unwanted))
          .slice(0, limit || undefined);
        const contents = rows.map(({ content }) => content).join("\n\n");
        return { success: true, [key]: name === "hover" ? { contents } : rows, count: rows.length, note: note ?? "" };
      };
    },
  });

async function ask(operation: string, question: Question, context: CodeContext): Promise<Found<Item>> {
  if (operation === "diagnostics") {
    const { findProblems } = await import("./problems.js");
    return findProblems(question.path, { ...context, reported: new Map() });
  }
  const { searchSymbols, outline } = await import("./symbols.js");
  if (operation === "symbolSearch") return searchSymbols(question, context);
  if (operation === "documentSymbols") return outline(question.path, context);
  const { findDefinitions, findReferences, describeSymbol } = await import("./navigate.js");
  if (operation === "definition") return findDefinitions(question, context);
  return operation === "references" ? findReferences(question, context) : describeSymbol(question, context);
}

function factsOf(item: Item): { content?: string; [fact: string]: unknown } {
  // The format gives the protocol's number, as text.
  if ("message" in item)
    return { message: item.message, severity: item.severity === "error" ? "1" : "2", source: item.source ?? "" };
  const content = item.text.trim();
  return "name" in item ? { name: item.name, kind: item.kind, content } : { content };
}

function matches(file: string, globs: string[]): boolean {
  return globs.some((glob) => compileGlob(glob, { dot: true, basename: !glob.includes("/") })(file));
}

import { objectOf, ToolError } from "../../core/index.js";
import { compileGlob } from "../../host/files/glob.js";
import {
  about,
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
    output: {
      All: "`success`, `count`, and `note`, which is empty only for a language server's full answer",
      "`symbolSearch`, `documentSymbols`": "`symbols`, each `{name, kind, file, line, content}`",
      "`definition`, `references`": "`definitions` or `references`, each `{file, line, content}`",
      "`hover`": "`hover.contents`",
      "`diagnostics`":
        "`diagnostics`, each `{file, line, message, severity, source}`. Severity '1' is an error, '2' a warning",
    },
    schema: objectOf(["operation"], {
      operation: about(TEXT, "One of those in the table of outputs."),
      path: about(TEXT, "A file or a folder; the working folder by default."),
      query: about(TEXT, "For `symbolSearch`: part of a name, not a regex."),
      symbol: about(TEXT, "For `definition`, `references` and `hover`."),
      language: about(TEXT, "For `symbolSearch`: the language to search."),
      languageId: about(TEXT, "The same as `language`."),
      pattern: about(TEXT, "Keeps only results in files that match this glob."),
      include: about(TEXTS, "More such globs."),
      exclude: about(TEXTS, "Drops results in files that match these globs."),
      limit: about(COUNT, "The most results."),
      context: { ...COUNT, description: `${NO_EFFECT}each result is one line.` },
      recursive: { ...FLAG, description: `${NO_EFFECT}a folder is always searched to its full depth.` },
      topic: about(TEXT, "For kdeps' graph operations, which are not supported."),
      extensions: about(TEXTS, "For kdeps' graph operations, which are not supported."),
      graphDBPath: about(TEXT, "For kdeps' graph operations, which are not supported."),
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

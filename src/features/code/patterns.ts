import { quoteRegex } from "../../core/index.js";
import { familyOf } from "./lsp/languages.js";

/** Longer lines are generated, and slow to match. */
const MAX_LINE = 400;

const NAME = String.raw`(?<name>[\p{L}_$][\p{L}\p{N}_$]*)`;
const MODIFIER = String.raw`(?:(?:export|default|declare|public|private|protected|internal|static|final|abstract|sealed|open|override|virtual|partial|readonly|async|unsafe|inline|data|case|suspend|local|typedef|get|set|const|pub(?:\(\w+\))?|extern(?: "C")?) +)*`;
const STATEMENT = /^\s*(if|else|for|foreach|while|switch|catch|return|throw|new|await|yield|do|using|function)\b/;
const COMMENT = /^\s*(\/\/|\/\*|\*(\s|\/|$)|#(?!\w)|--\s)/;

interface Rule {
  source: string;
  pattern: RegExp;
  kind: string;
}

/** A pattern for the start of a line. `NAME` stands for the name, `MODS` for any modifiers, and `kind` is a group or given. */
function rule(source: string, kind = ""): Rule {
  return { source, pattern: new RegExp(`^${source.replace("NAME", () => NAME).replace("MODS", MODIFIER)}`, "u"), kind };
}

const r = String.raw;
const keyword = (words: string): Rule => rule(r`\s*MODS(?<kind>${words})(?:\s*\*\s*|\s+)(?:self\.)?NAME`);
const TYPED_FUNCTION = rule(r`\s*(?:[\w:<>,.?\[\]]+[ *&]+)+(?:\w+::)*NAME *\([^;]*(?:\{.*)?$`, "function");
const TYPED_FIELD = rule(r`\s*(?:public|private|protected|internal) [^(={]* NAME *[=;{]`, "field");

/** A call or a method whose arguments follow on other lines. Only the line that closes them tells which. */
const OPEN_LIST = r`\s+MODS[*#]?NAME(?:<.*>)?\([{\[]?$`;
const MAX_SIGNATURE_LINES = 60;

const RULES: Record<string, Rule[]> = {
  typescript: [
    keyword("function|class|interface|enum|namespace"),
    rule(r`\s*MODS(?<kind>type) NAME *[=<]`),
    rule(r`\s*MODS(?:const|let|var) NAME *= *(?:async +)?(?:function|(?:\(.*\).*|\w+ *)=>)`, "function"),
    rule("MODS(?:const|let|var) NAME", "variable"),
    rule(r`\s+MODS[*#]?NAME(?:<.*>)?\((?:[^()]|\([^()]*\))*\)(?::.*)? *\{`, "method"),
    rule(r`\s+MODS#?NAME *= *(?:async +)?\([^()]*\)(?::.*)? *=>`, "method"),
  ],
  python: [keyword("def|class"), rule("NAME *(?::[^=]+)?=(?!=)", "variable")],
  go: [
    rule(r`func \(.*?\) NAME`, "method"),
    rule("(?<kind>func|type|const|var) NAME"),
    rule(r`\tNAME (?<kind>struct|interface) \{`),
  ],
  rust: [keyword("fn|struct|enum|trait|union|type|mod|macro_rules!"), keyword("const|static")],
  ruby: [keyword("def|class|module"), rule(r`\s*(?=[A-Z])NAME *=(?!=)`, "constant")],
  cpp: [
    rule(r`\s*MODS(?<kind>struct|class|enum|union|namespace) +(?:class +)?NAME *(?:[:{]|$)`),
    rule("# *define +NAME", "macro"),
    rule(r`(?:typedef .*[ *]|\} *)NAME;`, "type"),
    TYPED_FUNCTION,
  ],
  java: [keyword("class|interface|enum|record"), TYPED_FUNCTION, TYPED_FIELD],
  csharp: [keyword("class|interface|enum|record|struct|namespace"), TYPED_FUNCTION, TYPED_FIELD],
  kotlin: [keyword("fun|(?:enum )?class|interface|object|typealias"), rule("MODSva[lr] NAME", "variable")],
  scala: [keyword("def|class|trait|object|type")],
  swift: [keyword("func|class|struct|enum|protocol|actor|typealias")],
  php: [keyword("function|class|interface|trait|enum|const")],
  lua: [rule(r`\s*MODS(?<kind>function) (?:\w+[.:])*NAME`)],
  shellscript: [keyword("function"), rule(r`\s*NAME *\(\)`, "function")],
  zig: [keyword("fn"), rule("MODS(?<kind>const|var) NAME")],
};

/** Files that hold a script among their markup. */
export const WITH_SCRIPTS = ["vue", "svelte", "astro"];

const rulesOf = (language: string): Rule[] | undefined =>
  RULES[WITH_SCRIPTS.includes(language) ? "typescript" : (familyOf(language)[0] ?? "")];

export const isKnown = (language: string): boolean => rulesOf(language) !== undefined;

const KINDS: Record<string, string> = {
  ...{ def: "function", fn: "function", fun: "function", func: "function" },
  ...{ const: "constant", var: "variable", static: "variable", mod: "module", "macro_rules!": "macro" },
};

export function isComment(line: string): boolean {
  return COMMENT.test(line);
}

/** For ripgrep: it matches every line that defines this name in some language, and few others. */
export function definingPattern(name: string): string {
  const sources = new Set(Object.values(RULES).flatMap((rules) => rules.map(({ source }) => source)));
  // ripgrep knows no lookahead, and no name for two groups.
  const any = [...sources, OPEN_LIST]
    .join("|")
    .replace(/\(\?[=!][^)]*\)/g, "")
    .replaceAll("?<kind>", "?:");
  const literal = `(?u:${quoteRegex(name)})`;
  // By bytes, since a line need not be UTF-8.
  return `(?-u)^(?:${any.replace(/MODS|NAME/g, (mark) => (mark === "MODS" ? MODIFIER : literal))})`;
}

export function opensList(line: string): boolean {
  return /\([{[]?$/.test(line);
}

/** The lines of the signature that starts at an index: one, or down to the line that closes its parameters. */
export function signatureAt(lines: string[], index: number): string[] {
  const first = lines[index] ?? "";
  if (!opensList(first)) return [first];
  const below = lines.slice(index + 1, index + MAX_SIGNATURE_LINES);
  const last = below.findIndex(
    (line) => line.trim() && line.search(/\S/) <= first.search(/\S/) && !/^\s*[}\]]: \{$/.test(line),
  );
  return /^\s*[)}\]]/.test(below[last] ?? "") ? [first, ...below.slice(0, last + 1)] : [first];
}

/** What a line defines, judged by its look alone. */
export function definedBy(line: string, language: string): { name: string; kind: string } | undefined {
  if (line.length > MAX_LINE || isComment(line)) return undefined;
  for (const { pattern, kind } of rulesOf(language) ?? []) {
    const { name, kind: word } = pattern.exec(line)?.groups ?? {};
    if (name && word) return { name, kind: KINDS[word] ?? word };
    // Without a keyword, a statement can look like a definition.
    if (name && !STATEMENT.test(line)) return { name, kind };
  }
  return undefined;
}

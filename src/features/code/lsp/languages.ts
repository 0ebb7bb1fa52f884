import { extname } from "node:path";

/** Each language by the protocol's name for it, with the extensions of its files. */
const EXTENSIONS: Record<string, string[]> = {
  c: ["c", "h"],
  cpp: ["cc", "cpp", "cxx", "hh", "hpp", "hxx"],
  csharp: ["cs"],
  go: ["go"],
  java: ["java"],
  javascript: ["js", "mjs", "cjs"],
  javascriptreact: ["jsx"],
  kotlin: ["kt", "kts"],
  lua: ["lua"],
  php: ["php"],
  python: ["py", "pyi"],
  ruby: ["rb"],
  rust: ["rs"],
  scala: ["scala"],
  shellscript: ["sh", "bash"],
  swift: ["swift"],
  typescript: ["ts", "mts", "cts"],
  typescriptreact: ["tsx"],
  zig: ["zig"],
};

/** Languages that one server handles together. */
const FAMILIES = [
  ["typescript", "typescriptreact", "javascript", "javascriptreact"],
  ["cpp", "c"],
];

const BY_EXTENSION = new Map(
  Object.entries(EXTENSIONS).flatMap(([language, extensions]) => extensions.map((each) => [each, language] as const)),
);

export const SOURCE_GLOB = `*.{${[...BY_EXTENSION.keys()].join(",")}}`;

/** From a name or an extension, in any letter case. A language that is not listed goes by its extension. */
export function languageNamed(name: string): string {
  const word = name.toLowerCase().replace(/^\./, "");
  return BY_EXTENSION.get(word) ?? word;
}

export function languageOf(path: string): string {
  return languageNamed(extname(path));
}

export function familyOf(language: string): string[] {
  return FAMILIES.find((family) => family.includes(language)) ?? [language];
}

import { quote } from "../../../core/index.js";
import type { Host } from "../../../host/host.js";
import { familyOf, languageNamed } from "./languages.js";

/** The first one that is installed serves. */
export const USUAL: Record<string, string[]> = {
  cpp: ["clangd"],
  csharp: ["csharp-ls"],
  go: ["gopls"],
  java: ["jdtls"],
  lua: ["lua-language-server"],
  php: ["intelephense --stdio"],
  python: ["pyright-langserver --stdio", "basedpyright-langserver --stdio", "pylsp"],
  ruby: ["ruby-lsp", "solargraph stdio"],
  rust: ["rust-analyzer"],
  swift: ["sourcekit-lsp"],
  typescript: ["typescript-language-server --stdio", "tsgo --lsp --stdio", "tsc --lsp --stdio"],
  zig: ["zls"],
};

/** The command line of each language's server: those of the settings, or else the usual ones on PATH. */
export async function serverCommands(host: Host): Promise<Map<string, string>> {
  const given = Object.entries(host.settings.lsp.commands);
  const commands = new Map<string, string>();
  for (const [name, command = ""] of given.length > 0 ? given : await installed(host)) {
    const language = languageNamed(name);
    for (const each of familyOf(language)) if (each === language || !commands.has(each)) commands.set(each, command);
  }
  return commands;
}

async function installed({ shell }: Host): Promise<[string, string][]> {
  const find = await shell.confinedPrograms();
  return Object.entries(USUAL).flatMap(([language, commands]): [string, string][] => {
    for (const [name = "", ...args] of commands.map((command) => command.split(" "))) {
      const program = find(name);
      if (program) return [[language, [quote(program), ...args].join(" ")]];
    }
    return [];
  });
}

import type { Tool } from "../../core/tool.js";
import type { Host } from "../../host/host.js";
import type { Reported } from "../../services/code/problems.js";
import { codeDefinition } from "./code-definition.js";
import { codeDiagnostics } from "./code-diagnostics.js";
import { codeHover } from "./code-hover.js";
import { codeReferences } from "./code-references.js";
import { codeSearch } from "./code-search.js";
import { codeSymbols } from "./code-symbols.js";
import { lspActions } from "./lsp-actions.js";
import { lspFormat } from "./lsp-format.js";
import { lspRename } from "./lsp-rename.js";

export function codeTools(host: Host, reported: Reported): Tool[] {
  const navigation = [codeSearch, codeDefinition, codeReferences, codeSymbols, codeHover];
  return [...navigation, codeDiagnostics, lspRename, lspActions, lspFormat].map((make) => make(host, reported));
}

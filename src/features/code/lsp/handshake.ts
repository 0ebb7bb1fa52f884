// What a language server is told of Handloom and of the workspace.
import { basename } from "node:path";
import type { ClientCapabilities, InitializeParams } from "vscode-languageserver-protocol";
import type { Settings } from "../../../settings/settings.js";
import { uriOf } from "./documents.js";

/** No position encoding is offered, so servers count in UTF-16, as JavaScript's strings do. */
const CAPABILITIES: ClientCapabilities = {
  window: { workDoneProgress: true },
  workspace: {
    applyEdit: true,
    configuration: true,
    workspaceFolders: true,
    workspaceEdit: { documentChanges: true, resourceOperations: ["create", "rename", "delete"] },
    didChangeWatchedFiles: { dynamicRegistration: true },
    fileOperations: { willRename: true },
  },
  textDocument: {
    diagnostic: { dynamicRegistration: true },
    publishDiagnostics: { versionSupport: true },
    hover: { contentFormat: ["markdown", "plaintext"] },
    documentSymbol: { hierarchicalDocumentSymbolSupport: true },
    codeAction: {
      codeActionLiteralSupport: { codeActionKind: { valueSet: ["quickfix", "refactor", "source"] } },
      dataSupport: true,
      resolveSupport: { properties: ["edit"] },
    },
  },
};

/** TypeScript's servers would otherwise download type packages unasked. */
const NO_DOWNLOADS = {
  disableAutomaticTypeAcquisition: true,
  tsserver: { automaticTypeAcquisition: { enabled: false } },
};

export function configurationOf(section = ""): object {
  return ["js/ts", "typescript", "javascript"].includes(section) ? NO_DOWNLOADS : {};
}

export function initializeParams({ cwd, workspace }: Settings): InitializeParams {
  return {
    // The sandbox has its own process ids, and a server that cannot see ours would exit.
    processId: null,
    clientInfo: { name: "handloom" },
    rootUri: uriOf(cwd),
    workspaceFolders: workspace.map((root) => ({ uri: uriOf(root), name: basename(root) })),
    capabilities: CAPABILITIES,
    // For typescript-language-server, whose quick second process knows only one file at a time.
    initializationOptions: { disableAutomaticTypingAcquisition: true, tsserver: { useSyntaxServer: "never" } },
  };
}

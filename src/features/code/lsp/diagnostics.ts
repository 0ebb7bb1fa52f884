import { setTimeout as sleep } from "node:timers/promises";
import type {
  Diagnostic,
  FullDocumentDiagnosticReport,
  PublishDiagnosticsParams,
  ServerCapabilities,
} from "vscode-languageserver-protocol";
import { type LspConnection, UnsupportedError } from "./connection.js";
import { type Documents, pathOf, uriOf } from "./documents.js";

/** Servers publish in stages, the syntax first. A report counts once nothing has followed it for this long. */
const QUIET_MS = 400;
const TSSERVER = "typescript.tsserverRequest";

/** A file's diagnostics for the text that it has now. It waits until `signal` aborts, and never gives older ones. */
export type Diagnose = (path: string, signal: AbortSignal) => Promise<Diagnostic[]>;

interface TsserverDiagnostic {
  start: { line: number; offset: number };
  end: { line: number; offset: number };
  text: string;
  code: number;
  category: string;
}

export function createDiagnose(
  { request, onNotification, throwIfEnded }: LspConnection,
  documents: Documents,
  capabilities: ServerCapabilities,
): Diagnose {
  const published = new Map<string, { diagnostics: Diagnostic[]; state: string; at: number }>();
  const stateOf = (path: string): string => `${documents.revision} ${documents.get(path)?.version}`;
  let mayPull = true;

  onNotification("textDocument/publishDiagnostics", ({ uri, version, diagnostics }: PublishDiagnosticsParams) => {
    const path = pathOf(uri) ?? "";
    const document = documents.get(path);
    if (document && (version ?? document.version) === document.version)
      published.set(path, { diagnostics, state: stateOf(path), at: Date.now() });
  });

  async function awaitPublished(path: string, signal: AbortSignal): Promise<Diagnostic[]> {
    // A change to another file can change this one's findings, and a new version asks the server to look again.
    if (published.has(path) && published.get(path)?.state !== stateOf(path))
      await documents.open(path, { resend: true });
    for (;;) {
      const report = published.get(path);
      if (report?.state === stateOf(path) && Date.now() - report.at >= QUIET_MS) return report.diagnostics;
      throwIfEnded();
      await sleep(25, undefined, { signal });
    }
  }

  /** typescript-language-server cannot be pulled from and is silent about a file that stays clean, so ask behind it. */
  async function askTsserver(path: string, signal: AbortSignal): Promise<Diagnostic[]> {
    const found: TsserverDiagnostic[] = [];
    for (const stage of ["syntacticDiagnosticsSync", "semanticDiagnosticsSync"]) {
      const params = { command: TSSERVER, arguments: [stage, { file: uriOf(path) }] };
      const answer = await request<{ body?: TsserverDiagnostic[] }>("workspace/executeCommand", params, signal);
      found.push(...(answer?.body ?? []));
    }
    return found.map(({ start, end, text, code, category }) => ({
      range: {
        start: { line: start.line - 1, character: start.offset - 1 },
        end: { line: end.line - 1, character: end.offset - 1 },
      },
      message: text,
      code,
      source: "typescript",
      severity: category === "error" ? 1 : 2,
    }));
  }

  return async (path, signal) => {
    await documents.open(path);
    if (capabilities.executeCommandProvider?.commands.includes(TSSERVER)) return askTsserver(path, signal);
    try {
      // Some servers announce late that they can be pulled from, so trying is the surer test.
      const params = { textDocument: { uri: uriOf(path) } };
      if (mayPull)
        return (await request<FullDocumentDiagnosticReport>("textDocument/diagnostic", params, signal))?.items ?? [];
    } catch (error) {
      if (!(error instanceof UnsupportedError)) throw error;
      mayPull = false;
    }
    return awaitPublished(path, signal);
  };
}

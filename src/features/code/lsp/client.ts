import { setTimeout as sleep } from "node:timers/promises";
import type {
  ApplyWorkspaceEditParams,
  Command,
  ConfigurationParams,
  InitializeResult,
  ServerCapabilities,
  WorkspaceEdit,
} from "vscode-languageserver-protocol";
import type { Host } from "../../../host/host.js";
import { connect, type LspConnection } from "./connection.js";
import { createDiagnose, type Diagnose } from "./diagnostics.js";
import { createDocuments, type Documents } from "./documents.js";
import { configurationOf, initializeParams } from "./handshake.js";

/** A server that is indexing gives partial answers. Some tasks never end, so each is waited for only this long. */
const MAX_TASK_MS = 15_000;

/** One running language server. */
export interface LanguageClient extends Pick<LspConnection, "request" | "notify" | "hasEnded" | "close"> {
  capabilities: ServerCapabilities;
  documents: Documents;
  diagnose: Diagnose;
  /** When it was last asked while still at a task, such as indexing. */
  busyAt(): number;
  /** Runs one of the server's commands, and gives the edits that it asked for meanwhile. Nothing is written yet. */
  execute(command: Command, signal: AbortSignal): Promise<WorkspaceEdit[]>;
}

export async function startClient(
  name: string,
  command: string,
  host: Host,
  closing: AbortSignal,
): Promise<LanguageClient> {
  const connection = await connect(name, command, host);
  const params = initializeParams(host.settings);
  const tasks = new Map<unknown, number>();
  let busyAt = 0;
  let proposals: WorkspaceEdit[] | undefined;

  // Registrations and prompts need no more than an answer.
  connection.onRequest(() => null);
  connection.onRequest("workspace/workspaceFolders", () => params.workspaceFolders);
  connection.onRequest("workspace/configuration", ({ items }: ConfigurationParams) =>
    items.map(({ section }) => configurationOf(section)),
  );
  connection.onRequest("workspace/applyEdit", ({ edit }: ApplyWorkspaceEditParams) => {
    proposals?.push(edit);
    // An edit that no call asked for is refused.
    return { applied: proposals !== undefined };
  });
  connection.onUnhandledProgress(({ token, value }) => {
    if (value.kind === "begin") tasks.set(token, Date.now() + MAX_TASK_MS);
    if (value.kind === "end") tasks.delete(token);
  });

  async function request<Result>(method: string, args: object, signal: AbortSignal): Promise<Result | null> {
    const latest = Date.now() + MAX_TASK_MS;
    const isBusy = (): boolean => [...tasks.values()].some((until) => Date.now() < Math.min(until, latest));
    while (isBusy() && !connection.hasEnded()) await sleep(25, undefined, { signal });
    if (tasks.size > 0) busyAt = Date.now();
    return connection.request(method, args, signal);
  }

  const greeting = await connection.request<InitializeResult>("initialize", params, closing).catch(async (error) => {
    await connection.close();
    throw error;
  });
  const capabilities = greeting?.capabilities ?? {};
  const documents = createDocuments(connection);
  const diagnose = createDiagnose({ ...connection, request }, documents, capabilities);
  connection.notify("initialized", {});
  // pyright reads its workspace only after this.
  connection.notify("workspace/didChangeConfiguration", { settings: {} });

  return {
    ...connection,
    request,
    capabilities,
    documents,
    diagnose,
    busyAt: () => busyAt,
    async execute({ command, arguments: args }, signal) {
      proposals = [];
      try {
        await request("workspace/executeCommand", { command, arguments: args }, signal);
        return proposals;
      } finally {
        proposals = undefined;
      }
    },
  };
}

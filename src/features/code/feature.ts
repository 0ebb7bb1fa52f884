import { lazy } from "../../core/index.js";
import { flag, named, type Sections, table, text } from "../../settings/fields.js";
import type { Feature } from "../feature.js";
import { lspActions, lspFormat, lspRename } from "./tools/changes.js";
import {
  codeDefinition,
  codeDiagnostics,
  codeHover,
  codeReferences,
  codeSearch,
  codeSymbols,
  diagnosticsAfter,
} from "./tools/navigation.js";
import type { CodeService } from "./types.js";

/** Long enough for the prompt to be drawn, or the first request sent. */
const START_DELAY_MS = 200;
const NAVIGATION = [codeSearch, codeDefinition, codeReferences, codeSymbols, codeHover, codeDiagnostics];

/** Language servers start with the first session, or else with the first call that needs one. */
export const code: Feature = ({ host, warn }) => {
  const servers = lazy(async () => (await import("./lsp/servers.js")).createServers(host));
  const service: CodeService = {
    host,
    reported: new Map(),
    contextFor: async (call) => ({ host, call, servers: await servers() }),
  };
  let timer: NodeJS.Timeout | undefined;

  async function startServers(): Promise<void> {
    for (const fault of await (await servers()).start()) warn(`${fault} Check [lsp.commands].`);
  }

  return {
    tools: [...NAVIGATION, lspRename, lspActions, lspFormat].map((make) => make(service)),
    kinds: async () => [(await import("./kind.js")).codeIntelligence(service)],
    start() {
      if (!host.settings.lsp.enable) return;
      timer = setTimeout(
        () => startServers().catch((error) => host.log("language servers", { error })),
        START_DELAY_MS,
      );
    },
    async annotate({ ok = true, details }, call) {
      const files = details?.diffs?.map(({ path }) => path);
      // An edit alone, as through `handloom call`, starts no server.
      const hasServers = timer || (host.settings.lsp.enable && servers.made);
      return ok && files && hasServers ? diagnosticsAfter(files, service, call) : undefined;
    },
    async close() {
      clearTimeout(timer);
      await (await servers.made)?.close();
    },
  };
};

export const codeSettings = {
  lsp: table({
    enable: flag("Start language servers for the code tools, and report new diagnostics after an edit.", false),
    write_through: flag("With enable, add lsp_rename, lsp_actions and lsp_format.", false),
    commands: named(text("The command line of this language's server. With none, the usual ones are found on PATH.")),
  }),
};

declare module "../../settings/settings.js" {
  interface Settings extends Sections<typeof codeSettings> {}
}

import { lazy } from "../../core/index.js";
import { flag, named, type Sections, table, text } from "../../settings/fields.js";
import type { Feature } from "../feature.js";
import { changeTools } from "./tools/changes.js";
import { diagnosticsAfter, navigationTools } from "./tools/navigation.js";
import type { CodeService, Reported } from "./types.js";

/** Long enough for the prompt to be drawn, or the first request sent. */
const START_DELAY_MS = 200;

/** Language servers start with the first session, or else with the first call that needs one. */
export const code: Feature = ({ host, warn }) => {
  const servers = lazy(async () => (await import("./lsp/servers.js")).createServers(host));
  const reported: Reported = new Map();
  const contextFor: CodeService["contextFor"] = async (call) => ({ host, call, reported, servers: await servers() });
  const service = { host, contextFor };
  let timer: NodeJS.Timeout | undefined;

  async function startServers(): Promise<void> {
    for (const fault of await (await servers()).start()) warn(`${fault} Check [lsp.commands].`);
  }

  return {
    tools: [...navigationTools(service), ...changeTools(service)],
    kinds: async () => [(await import("./kind.js")).codeIntelligence(service)],
    start() {
      if (!host.settings.lsp.enable) return;
      const log = (error: unknown): void => host.log("language servers", { error });
      timer = setTimeout(() => startServers().catch(log), START_DELAY_MS);
    },
    async annotate({ ok = true, details }, call) {
      const files = details?.diffs?.map(({ path }) => path);
      // An edit alone, as through `handloom call`, starts no server.
      const hasServers = timer || (host.settings.lsp.enable && servers.made);
      return ok && files && hasServers ? diagnosticsAfter(files, await contextFor(call)) : undefined;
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

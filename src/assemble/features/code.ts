import { warning } from "../../core/event.js";
import type { FileDiff } from "../../host/files/diff.js";
import type { Reported } from "../../services/code/problems.js";
import { closeServers, isInUse, serversOf } from "../../services/code/service.js";
import { diagnosticsAfter } from "../../tools/code/code-diagnostics.js";
import { codeTools } from "../../tools/code/index.js";
import type { FeatureMaker } from "../types.js";

/** Long enough for the prompt to be drawn, or the first request sent. */
const START_DELAY_MS = 200;

/** Language servers start with the first session, or else with the first call that needs one. */
export const code: FeatureMaker = ({ host }) => {
  const reported: Reported = new Map();
  const warnings: string[] = [];
  let timer: NodeJS.Timeout | undefined;

  async function start(): Promise<void> {
    warnings.push(...(await (await serversOf(host)).start()));
  }

  function startSoon(): void {
    if (!host.settings.lsp.enable) return;
    timer ??= setTimeout(() => start().catch((error) => host.log("language servers", { error })), START_DELAY_MS);
  }

  return {
    tools: codeTools(host, reported),
    async instructions() {
      startSoon();
      return undefined;
    },
    async remind(turn) {
      startSoon();
      for (const text of warnings.splice(0)) turn.emit(warning(`${text} Check [lsp.commands].`));
      return undefined;
    },
    async annotate({ ok = true, details }, call) {
      const files = (details?.diffs as FileDiff[] | undefined)?.map(({ path }) => path);
      // An edit alone, as through `handloom call`, starts no server.
      const hasServers = timer || (host.settings.lsp.enable && isInUse(host));
      return ok && files && hasServers ? diagnosticsAfter(files, host, reported, call) : undefined;
    },
    async close() {
      clearTimeout(timer);
      await closeServers(host);
    },
  };
};

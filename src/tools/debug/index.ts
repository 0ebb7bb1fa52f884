import type { Feature } from "../../core/feature.js";
import type { Host } from "../../host/host.js";
import { createSessions } from "../../services/dap/sessions.js";
import { debug } from "./debug.js";
import { overview } from "./wording.js";

export function debugFeature(host: Host): Feature {
  const sessions = createSessions(host);
  return {
    tools: [debug(host, sessions)],
    commands: [
      {
        name: "debug",
        description: "Show the live debug sessions, with their breakpoints and last output",
        run: async () => ({ text: host.secrets.redact(overview(sessions.list(), host.paths)) }),
      },
    ],
    close: sessions.close,
  };
}

import type { Host } from "../../host/host.js";
import { browsersOf } from "../../services/browser/browsers.js";
import type { Driver } from "./shared.js";

const KEY = "agent";

/** Gives the tools the one browser of this agent, on its own profile. */
export function createDriver(host: Host, toolCount: number): Driver {
  const { settings } = host;
  const browsers = browsersOf(host);
  const isOpen = (): boolean => browsers.isOpen(KEY);
  return {
    host,
    traits: { clearance: "exec", annotations: { openWorld: true, unwatched: true }, advertised: isOpen },
    isOpen,
    close: () => browsers.close(KEY),

    async drive(call, work) {
      const [{ profileFolder }, { withView }] = await Promise.all([
        import("../../services/browser/profiles.js"),
        import("./view.js"),
      ]);
      const name = settings.agentName;
      const wanted = { name, tool_count: toolCount, profile: profileFolder(settings, name) };
      const { value, notes } = await browsers.use(KEY, wanted, call, (session) => withView(session, call, work));
      const output = typeof value === "string" ? { text: value } : value;
      return { ...output, text: [...notes.map((note) => `[${note}]`), output.text].join("\n") };
    },
  };
}

import type { Tool } from "../../../core/index.js";
import type { Host } from "../../../host/host.js";
import type { Browsers } from "../browsers.js";
import { browserClick, browserPress, browserSelect, browserUpload, browserWait } from "./act.js";
import { browserFill } from "./fill.js";
import { browserExtractHtml, browserExtractText, browserScreenshot, browserSnapshot } from "./look.js";
import { browserClose, browserListPages, browserNavigate } from "./pages.js";
import { profileTools } from "./profiles.js";
import type { Driver } from "./shared.js";

const KEY = "agent";
const PAGE_TOOLS = [
  browserNavigate,
  browserSnapshot,
  browserClick,
  browserFill,
  browserPress,
  browserSelect,
  browserUpload,
  browserWait,
  browserScreenshot,
  browserExtractText,
  browserExtractHtml,
  browserListPages,
  browserClose,
];

export function browserTools(host: Host, browsers: Browsers): Tool[] {
  const driver = createDriver(host, browsers, PAGE_TOOLS.length);
  return [...PAGE_TOOLS.map((make) => make(driver)), ...profileTools(driver)];
}

/** Gives the tools the one browser of this agent, on its own profile. */
function createDriver(host: Host, browsers: Browsers, toolCount: number): Driver {
  const { settings } = host;
  const isOpen = (): boolean => browsers.isOpen(KEY);
  return {
    host,
    traits: { clearance: "exec", annotations: { openWorld: true, unwatched: true }, advertised: isOpen },
    isOpen,
    downloading: () => browsers.downloading(KEY),
    close: () => browsers.close(KEY),

    async drive(call, work) {
      const [{ profileFolder }, { withView }] = await Promise.all([import("../profiles.js"), import("./view.js")]);
      const name = settings.agentName;
      const wanted = { name, tool_count: toolCount, profile: profileFolder(settings, name) };
      const { value, notes } = await browsers.use(KEY, wanted, call, (session) => withView(session, call, work));
      const output = typeof value === "string" ? { text: value } : value;
      return { ...output, text: [...notes.map((note) => `[${note}]`), output.text].join("\n") };
    },
  };
}

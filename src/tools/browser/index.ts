import type { Tool } from "../../core/tool.js";
import type { Host } from "../../host/host.js";
import { browserClick } from "./click.js";
import { browserClose } from "./close.js";
import { createDriver } from "./driver.js";
import { browserExtractHtml } from "./extract-html.js";
import { browserExtractText } from "./extract-text.js";
import { browserFill } from "./fill.js";
import { browserListPages } from "./list-pages.js";
import { browserNavigate } from "./navigate.js";
import { browserPress } from "./press.js";
import { browserProfileClear, browserProfileDelete, browserProfileInfo, browserProfileList } from "./profiles.js";
import { browserScreenshot } from "./screenshot.js";
import { browserSelect } from "./select.js";
import { browserSnapshot } from "./snapshot.js";
import { browserUpload } from "./upload.js";
import { browserWait } from "./wait.js";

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
const PROFILE_TOOLS = [browserProfileList, browserProfileInfo, browserProfileClear, browserProfileDelete];

export function browserTools(host: Host): Tool[] {
  const driver = createDriver(host, PAGE_TOOLS.length);
  return [...PAGE_TOOLS, ...PROFILE_TOOLS].map((make) => make(driver));
}

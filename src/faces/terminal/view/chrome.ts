import { VERSION } from "../../../core/version.js";
import { isWithin } from "../../../host/files/paths.js";
import type { Settings } from "../../../settings/settings.js";
import { accent, bold, dim } from "../style.js";
import { formatElapsed, oneLine } from "../text.js";

const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";

export function banner({ cwd, userHome }: Settings): string {
  const folder = isWithin(userHome, cwd) ? `~${cwd.slice(userHome.length)}` : cwd;
  const title = `${bold(accent("Handloom"))} ${dim(VERSION)}  ${oneLine(folder)}`;
  return `${title}\n${dim("/help for commands and keys · @ adds a file · ! runs a command")}`;
}

export function statusRow(activity: string, since: number): string {
  const elapsed = Date.now() - since;
  const spinner = SPINNER.charAt(Math.floor(elapsed / 100) % SPINNER.length);
  return `${accent(spinner)} ${activity}${dim(` · ${formatElapsed(elapsed)} · Esc to stop`)}`;
}

export function queuedRows(texts: string[]): string[] {
  return texts.map((text) => dim(`  ↳ queued: ${oneLine(text)}`));
}

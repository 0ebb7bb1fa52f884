import { VERSION } from "../../../core/version.js";
import { isWithin } from "../../../host/files/paths.js";
import type { Settings } from "../../../settings/settings.js";
import { accent, bold, dim } from "../style.js";
import { formatElapsed, oneLine } from "../text.js";

const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";

export function spinner(now: number): string {
  return SPINNER.charAt(Math.floor(now / 100) % SPINNER.length);
}

export function banner({ cwd, userHome }: Settings): string {
  const folder = isWithin(userHome, cwd) ? `~${cwd.slice(userHome.length)}` : cwd;
  const title = `${bold(accent("Handloom"))} ${dim(VERSION)}  ${oneLine(folder)}`;
  return `${title}\n${dim("/help for commands and keys · @ adds a file · ! runs a command")}`;
}

export function statusRow(activity: string, since: number, now = Date.now()): string {
  return `${accent(spinner(now))} ${activity}${dim(` · ${formatElapsed(now - since)} · Esc to stop`)}`;
}

export function queuedRows(texts: string[]): string[] {
  return texts.map((text) => dim(`  ↳ queued: ${oneLine(text)}`));
}

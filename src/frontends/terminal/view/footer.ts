import { basename } from "node:path";
import { visibleWidth } from "@earendil-works/pi-tui";
import { formatCost, plural, VERSION } from "../../../core/index.js";
import { headName, locateRepository } from "../../../host/git/locate.js";
import type { Settings } from "../../../settings/settings.js";
import { nameOf } from "../models.js";
import {
  accent,
  bold,
  dim,
  formatCount,
  formatElapsed,
  hang,
  oneLine,
  type Paint,
  red,
  shortPath,
  yellow,
} from "../text.js";
import type { Chat } from "../types.js";

const JOB_POLL_MS = 1000;
const FOLDER_COLUMNS = 28;
const MODE_PAINTS: Record<string, Paint> = { plan: (text) => bold(accent(text)), "danger-full-access": red };

export interface Footer {
  rows(width: number): string[];
  /** Measures again. Drawing never does, so its cost does not grow with the conversation. */
  update(): void;
  close(): void;
}

export function createFooter(chat: Chat, refresh: () => void): Footer {
  const { runtime } = chat;
  const { shell, log, settings } = runtime.host;
  let facts: { tokens: number; jobs: number; sandboxWarning?: string; branch?: string } = { tokens: 0, jobs: 0 };

  async function measure(): Promise<void> {
    const [use, jobs, sandbox] = await Promise.all([
      chat.session.measure(chat.display.ask),
      shell.jobs.countRunning(),
      shell.sandbox(),
    ]);
    facts = { ...facts, tokens: use.total, jobs, sandboxWarning: sandbox.warning };
    const repository = locateRepository(settings.cwd);
    facts.branch = repository && headName(repository);
  }

  function update(): void {
    refresh();
    measure().then(refresh, (error) => log("footer not updated", { error }));
  }
  const timer = setInterval(() => facts.jobs > 0 && update(), JOB_POLL_MS);

  function parts(): string[] {
    const { model, usage, thinking } = chat.session;
    const percent = model ? Math.round((100 * facts.tokens) / model.contextTokens) : 0;
    const [folder, { name }] = [shortPath(settings.cwd, settings.userHome), chat.session.conversation];
    const all = [
      dim(folder.length > FOLDER_COLUMNS ? `…/${oneLine(basename(settings.cwd), FOLDER_COLUMNS)}` : folder) +
        dim(facts.branch ? ` (${oneLine(facts.branch, FOLDER_COLUMNS)})` : ""),
      !!name && dim(oneLine(name, FOLDER_COLUMNS)),
      dim(model ? oneLine(nameOf(model)) : "no model"),
      thinking !== "auto" && dim(`thinking ${thinking}`),
      (MODE_PAINTS[runtime.mode] ?? dim)(runtime.mode),
      model && (percent >= 70 ? yellow : dim)(`${percent}% of ${formatCount(model.contextTokens)}`),
      usage.input_tokens > 0 && dim(`↑${formatCount(usage.input_tokens)} ↓${formatCount(usage.output_tokens)}`),
      !!usage.cost_usd && dim(formatCost(usage.cost_usd)),
      facts.jobs > 0 && yellow(plural(facts.jobs, "job")),
    ];
    return all.filter((part) => typeof part === "string");
  }

  return {
    update,
    close: () => clearInterval(timer),
    rows(width) {
      const rows: string[] = [];
      for (const part of parts()) {
        const joined = rows.length > 0 && `${rows.at(-1)}${dim(" · ")}${part}`;
        if (joined && visibleWidth(joined) <= width) rows[rows.length - 1] = joined;
        else rows.push(`  ${part}`);
      }
      return facts.sandboxWarning ? [...rows, ...hang("  ", yellow(oneLine(facts.sandboxWarning)), width)] : rows;
    },
  };
}

const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";

export function banner({ cwd, userHome }: Settings): string {
  const title = `${bold(accent("Handloom"))} ${dim(VERSION)}  ${shortPath(cwd, userHome)}`;
  return `${title}\n${dim("/help lists all · Shift+Tab plans · @ adds a file · ! runs a command")}`;
}

export function statusRow(activity: string, since: number): string {
  const elapsed = Date.now() - since;
  const spinner = SPINNER.charAt(Math.floor(elapsed / 100) % SPINNER.length);
  return `${accent(spinner)} ${activity}${dim(` · ${formatElapsed(elapsed)} · Esc to stop`)}`;
}

export function queuedRows(texts: string[]): string[] {
  return texts.map((text) => dim(`  ↳ queued: ${oneLine(text)}`));
}

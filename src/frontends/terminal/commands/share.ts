import { existsSync } from "node:fs";
import { join } from "node:path";
import { cleanOutput, messageOf, plural, UsageError } from "../../../core/index.js";
import { targetOf } from "../../../host/files/paths.js";
import { oneLine } from "../text.js";
import type { SlashCommand } from "../types.js";

export const copy: SlashCommand = {
  name: "copy",
  description: "Copy the last answer; /copy code, its last block of code",
  options: ["code"],
  instant: true,
  async run({ runtime: { host }, session, display }, input) {
    if (input && input.toLowerCase() !== "code") throw new UsageError("Use /copy, or /copy code.");
    const answer = session.conversation.messages().findLast(({ role, text }) => role === "assistant" && text.trim());
    const blocks = [...(answer?.text ?? "").matchAll(/^ *(`{3,}|~{3,}).*\n([\s\S]*?)\n *\1 *$/gm)];
    const wanted = input ? blocks.at(-1)?.[2] : answer?.text;
    if (!wanted) return answer ? "The last answer has no block of code." : "There is no answer to copy yet.";
    // As it was shown: what is pasted into a shell must hold no hidden control codes.
    const text = host.secrets.redact(cleanOutput(wanted));
    const size = plural(text.split("\n").length, "line");
    if (await (await import("../../../host/desktop/clipboard.js")).copyText(host, text)) return `Copied ${size}.`;
    if (!display.copy) throw new UsageError("There is no clipboard here. It takes pbcopy, wl-copy, xclip or xsel.");
    display.copy(text);
    return `Sent ${size} to the terminal's clipboard, which some terminals do not allow.`;
  },
};

export const exportCommand: SlashCommand = {
  name: "export",
  description: "Save the conversation: /export [html|FILE.md|FILE.html]",
  options: ["markdown", "html"],
  async run({ runtime: { host }, session: { conversation } }, input) {
    const { id, title } = conversation;
    const { lines } = await host.store.transcripts.read(id, Number.MAX_SAFE_INTEGER - 1);
    if (lines.length === 0) return "There is nothing to export yet.";
    const isFormat = /^(|md|markdown|html)$/i.test(input);
    const own = `handloom-${id}.${/^html$/i.test(input) ? "html" : "md"}`;
    const given = host.paths.resolve(isFormat ? "." : input.replace(/^"(.*)"$/, "$1"));
    const path = targetOf(given)?.isDirectory() ? freePath(join(given, own)) : given;
    const shown = oneLine(host.paths.show(path));
    if (existsSync(path)) throw new UsageError(`${shown} exists already, so nothing was written. Give another name.`);
    const { toHtml, toMarkdown } = await import("../export.js");
    const { writeAtomically } = await import("../../../host/files/atomic.js");
    const text = (/\.html?$/i.test(path) ? toHtml : toMarkdown)(title, host.secrets.redactDeep(lines));
    await writeAtomically(path, text).catch((error) => {
      throw new UsageError(`Cannot write ${shown}: ${messageOf(error)}`);
    });
    return `Saved the conversation in ${shown}.`;
  },
};

function freePath(path: string, count = 1): string {
  const numbered = count === 1 ? path : path.replace(/\.\w+$/, `-${count}$&`);
  return existsSync(numbered) ? freePath(path, count + 1) : numbered;
}

import { plural } from "../../../core/index.js";
import { reviewChanges } from "../../../features/undo/index.js";
import { oneLine } from "../text.js";
import type { SlashCommand } from "../types.js";
import { diffPage } from "../view/diff.js";
import { choosePrompt, promptsOf } from "./prompts.js";

export const diff: SlashCommand = {
  name: "diff",
  description: "Show what has changed: /diff [last|turn|N] [PATH]",
  options: ["last", "turn"],
  instant: true,
  async run(chat, input, signal) {
    const [, which, given = ""] = /^(?:(last|turn|\d+)(?:\s+|$))?(.*)$/is.exec(input) ?? [];
    const path = given.replace(/^@/, "").replace(/^"(.*)"$/, "$1");
    const prompts = which ? await promptsOf(chat) : [];
    if (which && prompts.length === 0) return "There has been no turn yet.";
    const asked = { number: which?.match(/\d+/)?.[0], title: "Show the changes of which turn?" };
    const isLast = which?.toLowerCase() === "last";
    const last = (!chat.isInTurn() && prompts.findLast(({ paths }) => paths)) || prompts.at(-1);
    const prompt = which && (isLast ? last : await choosePrompt(chat, prompts, asked, signal));
    if (which && !prompt) return undefined;
    if (prompt && !prompt.turn) return "That turn is from an earlier release, which did not tie it to its changes.";

    const session = chat.session.conversation.id;
    const turn = prompt ? prompt.turn : undefined;
    const changes = await reviewChanges(chat.runtime.host, { session, turn, paths: path ? [path] : undefined });
    const { files, gaps, undone } = changes;
    const subject = prompt ? `The turn ${JSON.stringify(oneLine(prompt.text, 40))}` : "This conversation";
    if (files.length + gaps.length === 0) return `${subject} has changed no file${path && ` at ${oneLine(path)}`}.`;
    const [added, removed] = (["added", "removed"] as const).map((key) =>
      files.reduce((sum, file) => sum + file[key], 0),
    );
    const state = turn && undone.length > 0 ? ", since undone" : "";
    const title = `${subject}${state}: ${plural(files.length, "file")}, +${added} -${removed}`;
    await chat.display.page({ title, load: async () => diffPage(changes) });
    return undefined;
  },
};

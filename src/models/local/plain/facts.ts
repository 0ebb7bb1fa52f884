// What a history says about the next reply, for its grammar and its rules.

import { posix } from "node:path";
import type { Message, ToolCall, ToolMessage } from "../../../core/index.js";
import { plainResult } from "./calls.js";

const WORD = /[\p{L}\d_@~./-]*[\p{L}\d_/]/gu;
const QUOTED = /(?<=["`])[^"`\n]+(?=["`])/g;
const PATH = /\p{L}.*\/|\/.*\p{L}|\.\p{L}|^[A-Z][a-z]+file$/u;

/** A prompt that asks about the working folder, which it does not name by a path. */
export const ABOUT_HERE = /^(?:what|which|list|show)\b.*\b(?:this|current|working) (?:folder|directory)\b/i;

export interface Outcome extends Pick<ToolCall, "name" | "arguments">, Pick<ToolMessage, "ok" | "text"> {}

function outcomesOf(messages: readonly Message[]): Outcome[] {
  const calls = messages.flatMap((each) => (each.role === "assistant" ? each.calls : []));
  return messages.flatMap((each) => {
    const call = each.role === "tool" && calls.find(({ id }) => id === each.callId);
    return call ? { name: call.name, arguments: call.arguments, ok: each.ok, text: plainResult(each) } : [];
  });
}

const isPrompt = (message: Message): boolean => message.role === "user" && !message.injected;

export function sinceUserSpoke(messages: readonly Message[]): Outcome[] {
  return outcomesOf(messages.slice(messages.findLastIndex(isPrompt) + 1));
}

/** What the user said last. */
export function promptOf(messages: readonly Message[]): string {
  return messages.findLast(isPrompt)?.text ?? "";
}

export function namesPath(text: string): boolean {
  return text.match(WORD)?.some((word) => PATH.test(word)) ?? false;
}

export function wordsOfUser(messages: readonly Message[]): string[] {
  return messages.flatMap(({ role, text }) =>
    role === "user" ? [...(text.match(WORD) ?? []), ...(text.match(QUOTED) ?? [])] : [],
  );
}

/** The paths that the user or a result has named. */
export function knownPaths(messages: readonly Message[]): string[] {
  const found = outcomesOf(messages).flatMap(({ name, arguments: args, ok, text }) => {
    const lines = text.split("\n");
    if (ok && name === "list_files") return lines.map((line) => posix.join(String(args.path ?? "."), line));
    if (ok && name === "search_local") return lines.flatMap((line) => /^(.+?):\d+:/.exec(line)?.[1] ?? []);
    return (text.match(WORD) ?? []).filter((word) => PATH.test(word));
  });
  return [...wordsOfUser(messages).filter((word) => PATH.test(word)), ...found];
}

/** The text of each file that has been read or written, as far as the history tells. */
export function knownFiles(messages: readonly Message[]): Map<string, string> {
  const texts = new Map<string, string>();
  for (const { name, arguments: args, text } of outcomesOf(messages).filter(({ ok }) => ok)) {
    const [path, known] = [String(args.file_path), texts.get(String(args.file_path))];
    // A file that is read again may come as a note that it is as it was.
    if (name === "read_file" && !/^\[Lines \d+ to \d+ are as/m.test(text)) texts.set(path, text);
    if (name === "write_file") texts.set(path, String(args.content));
    if (name === "edit_file" && known)
      texts.set(
        path,
        known.replace(String(args.old_string), () => String(args.new_string)),
      );
  }
  return texts;
}

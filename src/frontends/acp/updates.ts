import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type { ContentBlock, SessionUpdate, ToolCall, ToolCallContent, ToolKind } from "@agentclientprotocol/sdk";
import type { AgentEvent, Arguments, FileDiff, Image, Message, PlanItem } from "../../core/index.js";
import { fenced, summarise, UsageError } from "../../core/index.js";
import type { Runtime } from "../../runtime/runtime.js";
import { eventsOf } from "../replay.js";

const KINDS: [RegExp, ToolKind][] = [
  [/^(write_file|edit_file|lsp_)/, "edit"],
  [/^(read_file|tail_file|load_)/, "read"],
  [/^(web_fetch|http_request)$/, "fetch"],
  [/search|^list_files$/, "search"],
  [/^(bash_|run_javascript$)/, "execute"],
  [/^(todo|pathfinder|delegate)$/, "think"],
];
/** The argument that says most about a call. */
const SUBJECTS = ["command", "file_path", "query", "url", "pattern", "path", "task", "name", "action"];

export function updatesFor(event: AgentEvent, runtime: Runtime): SessionUpdate[] {
  switch (event.type) {
    case "text":
      return [said(event.text)];
    case "reasoning":
      return [{ sessionUpdate: "agent_thought_chunk", content: { type: "text", text: event.text } }];
    case "tool_start": {
      const call = describeCall(event.name, event.arguments, runtime);
      const title = event.task ? `Task ${event.task}: ${call.title}` : call.title;
      return [{ sessionUpdate: "tool_call", toolCallId: event.id, status: "in_progress", ...call, title }];
    }
    case "tool_end": {
      const { diffs = [], plan } = event.details;
      // An isolated subagent's paths are those of its worktree, and its changes show when they are merged.
      const changes = event.task ? [] : diffs.flatMap((diff) => hunksOf(diff, runtime.host.settings.cwd));
      // Editors render Markdown, and a tool's output must stay text.
      const content = changes.length > 0 ? changes : [textContent(fenced(event.text))];
      const status = event.ok ? "completed" : "failed";
      const update: SessionUpdate = { sessionUpdate: "tool_call_update", toolCallId: event.id, status, content };
      return event.name === "todo" && plan && !event.task ? [update, planUpdate(plan)] : [update];
    }
    default:
      return [];
  }
}

/** A saved conversation as the updates that it would have caused. */
export function replayOf(messages: Message[], runtime: Runtime): SessionUpdate[] {
  return messages.flatMap((message): SessionUpdate[] => {
    if (message.role !== "user") return eventsOf(message).flatMap((event) => updatesFor(event, runtime));
    const { injected, text } = message;
    return injected ? [] : [{ sessionUpdate: "user_message_chunk", content: { type: "text", text } }];
  });
}

export function describeCall(name: string, args: Arguments, { host }: Runtime): Omit<ToolCall, "toolCallId"> {
  const subject = SUBJECTS.map((key) => args[key]).find((value) => typeof value === "string");
  const file = args.file_path;
  return {
    title: summarise(`${name} ${subject ?? ""}`, 120),
    kind: KINDS.find(([pattern]) => pattern.test(name))?.[1] ?? "other",
    locations: typeof file === "string" && !file.includes("://") ? [{ path: host.paths.resolve(file) }] : [],
    rawInput: args,
  };
}

/** The protocol wants the text on both sides, which each hunk has for its own lines. */
function hunksOf({ path, diff }: FileDiff, cwd: string): ToolCallContent[] {
  return diff
    .split(/^@@ .*\n/m)
    .slice(1)
    .flatMap((hunk): ToolCallContent[] => {
      const lines = hunk.split("\n");
      const side = (sign: string): string =>
        lines.flatMap((line) => (line[0] === " " || line[0] === sign ? `${line.slice(1)}\n` : [])).join("");
      const omitted = lines.filter((line) => line.startsWith("…")).map(textContent);
      return [{ type: "diff", path: resolve(cwd, path), oldText: side("-") || null, newText: side("+") }, ...omitted];
    });
}

export function planUpdate(plan: PlanItem[]): SessionUpdate {
  return {
    sessionUpdate: "plan",
    entries: plan.map(({ text, state }) => ({
      content: text,
      priority: "medium",
      status: state === "done" ? "completed" : state,
    })),
  };
}

export function said(text: string): SessionUpdate {
  return { sessionUpdate: "agent_message_chunk", content: { type: "text", text } };
}

export function textContent(text: string): ToolCallContent {
  return { type: "content", content: { type: "text", text } };
}

/** A mention stays in its place in the sentence, and what the editor attached to it follows the text. */
export function readPrompt(blocks: ContentBlock[]): { text: string; images?: Image[] } {
  const attachments = blocks.flatMap((block) =>
    block.type === "resource" && "text" in block.resource
      ? `<attachment name=${JSON.stringify(nameOf(block.resource.uri))}>\n${block.resource.text}\n</attachment>`
      : [],
  );
  const images = blocks.flatMap((block) =>
    block.type === "image" ? { mediaType: block.mimeType, data: block.data } : [],
  );
  const words = blocks
    .map(wordsOf)
    .reduce((text, next) => text + (/\S$/.test(text) && /^\S/.test(next) ? " " : "") + next, "");
  const text = [words.trim(), ...attachments].join("\n\n");
  if (!text && images.length === 0) throw new UsageError("The prompt is empty.");
  return images.length > 0 ? { text, images } : { text };
}

function wordsOf(block: ContentBlock): string {
  switch (block.type) {
    case "text":
      return block.text;
    case "resource_link":
      return nameOf(block.uri);
    case "resource":
      return nameOf(block.resource.uri);
    case "image":
      return "";
    case "audio":
      throw new UsageError("A prompt cannot hold audio. Save it to a file, and name that.");
  }
}

/** A file by its path, which the tools can open, with the lines that the editor marked. */
function nameOf(uri: string): string {
  if (!uri.startsWith("file:///")) return uri;
  const url = new URL(uri.replace(/%(?![\da-f]{2})/gi, "%25"));
  return fileURLToPath(url) + url.hash;
}

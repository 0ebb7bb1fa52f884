// Tool calling for a model whose own template has none that we can read back. Each reply is a call or an answer:
//   Call: read_file("go.mod")
//   Answer: It asks for Go 1.22.
// That takes a third of the tokens of JSON in tags, and looks like the code that small models were trained on.

import type { CallRequest, ModelRequest, ToolCall, ToolMessage, ToolSpec } from "../../../core/index.js";
import { quoteRegex, summarise, TOOL_CALL, tryJson } from "../../../core/index.js";

export const CALL = "Call: ";
export const ANSWER = "Answer: ";

/** A tool as such a model is offered it. With `positional`, it takes just those texts; else one JSON object. */
export interface Offer extends ToolSpec {
  positional?: string[];
}

export const FENCE = "```";

/** All that a small model is told of the everyday tools. */
const SIMPLE: Record<string, [positional: string[], description: string]> = {
  search_local: [["query"], "Find which files hold a word."],
  list_files: [["path"], "List a folder."],
  read_file: [["file_path"], "Read a file."],
  write_file: [["file_path"], "Create a file, or change one that you have read. Its whole text follows in a block."],
  bash_exec: [["command"], "Run a program or a shell command."],
  calculator: [["expression"], "Do arithmetic. Never do it yourself."],
};
/** A small model picks these by mistake far more often than for a reason. The user's own tools stay. */
const DISTRACTING =
  /^(edit_file|todo|ask|memory_save|tool_search|tool_call|run_tools|web_search|web_fetch|code_search|bash_job_\w+)$/;

export function offersFor({ tools, isTool }: ModelRequest, isSmall: boolean): Offer[] {
  if (!isSmall) return [...tools];
  const has = (name: string): boolean => tools.some((tool) => tool.name === name);
  // It is not in the usual list, and no small model can do without it.
  const reachesCalculator = has(TOOL_CALL) && isTool?.("calculator");
  const simple = Object.entries(SIMPLE)
    .filter(([name]) => has(name) || (name === "calculator" && reachesCalculator))
    .map(
      ([name, [positional, description]]): Offer => ({ name, description, positional, parameters: { type: "object" } }),
    );
  return [...simple, ...tools.filter(({ name }) => !Object.hasOwn(SIMPLE, name) && !DISTRACTING.test(name))];
}

export function describeOffers(offers: Offer[]): string {
  const lines = offers.map(({ name, description, positional, parameters: { properties = {}, required = [] } }) => {
    const keys = Object.keys(properties).map((key) => (required.includes(key) ? key : `${key}?`));
    return `${name}(${positional?.join(", ") ?? `{${keys.join(", ")}}`}): ${summarise(description, 160)}`;
  });
  return [`Reply with "${CALL}" and one of these tools, or, once the task is done, with "${ANSWER}".`, ...lines].join(
    "\n",
  );
}

/** A small model has one verb for every change: a short file is written anew, and a long one has a line replaced. */
export function writeCall({ name, arguments: args }: Omit<ToolCall, "id">, offers: Offer[]): string {
  const json = (key: string): string => JSON.stringify(key === "query" ? wordsOf(String(args[key])) : args[key]);
  const isSimple = (tool: string): boolean => offers.some((offer) => offer.name === tool && offer.positional);
  if (name === "edit_file" && isSimple("write_file"))
    return `${CALL}write_file(${json("file_path")}, old_line=${json("old_string")}, new_line=${json("new_string")})`;
  const keys = offers.find((offer) => offer.name === name)?.positional;
  if (!keys?.every((key) => key in args)) return `${CALL}${name}(${JSON.stringify(args)})`;
  const block = name === "write_file" ? `\n${fenced(String(args.content))}` : "";
  return `${CALL}${name}(${keys.map(json).join(", ")})${block}`;
}

/** A small model searches for words, and knows nothing of patterns or letter case. */
const patternOf = (words: string): string => `(?i)${quoteRegex(words)}`;
const wordsOf = (pattern: string): string => pattern.replace(/^\(\?i\)|\\(.)/g, "$1");

export function fenced(text: string): string {
  return `${FENCE}\n${text.replace(/\n?$/, "\n")}${FENCE}`;
}

const STRING = String.raw`("(?:[^"\\]|\\.)*")`;
const WHOLE_FILE = new RegExp(`^write_file\\(${STRING}\\)\\n${FENCE}\\n(.*)${FENCE}$`, "s");
const ONE_LINE = new RegExp(`^write_file\\(${STRING}, old_line=${STRING}, new_line=${STRING}\\)$`);

/** The call in a reply that the grammar has shaped. One that was cut off gets arguments that the pipeline refuses as such. */
export function readCall(reply: string, offers: Offer[]): CallRequest {
  const text = reply.slice(CALL.length);
  const [, path, content] = WHOLE_FILE.exec(text) ?? [];
  if (path) return { id: "", name: "write_file", arguments: { file_path: tryJson(path), content } };
  const [file_path, old_string, new_string] = ONE_LINE.exec(text)?.slice(1).map(tryJson) ?? [];
  if (file_path) return { id: "", name: "edit_file", arguments: { file_path, old_string, new_string } };

  const [, name = "", inside = ""] = /^([^(]*)(?:\((.*)\)$)?/s.exec(text) ?? [];
  const value = tryJson(inside);
  const [key] = offers.find((offer) => offer.name === name)?.positional ?? [];
  const isCutOff = value === undefined || (key && name === "write_file");
  return {
    id: "",
    name,
    arguments: isCutOff ? "{" : key ? { [key]: key === "query" ? patternOf(String(value)) : value } : value,
  };
}

export const READ_FIRST = "Call read_file first.";

/** Small models copy line numbers into their edits and answers, and would send a refused change again as it was. */
export function plainResult({ name, ok, text }: ToolMessage): string {
  const unread = !ok && /^.* (exists and you have not read it|has changed since you read it)/.exec(text)?.[0];
  if (unread) return `${unread}. ${READ_FIRST}`;
  return name === "read_file" && ok ? text.replace(/^ *\d+\| ?/gm, "") : text;
}

// Tool calling for a model whose own template has none that we can read back: a short prompt, examples and a grammar.
import { type Message, summarise, type ToolCall, type ToolSpec } from "../../core/index.js";

export const CALL_OPENING = "<tool_call>";
const CALL_CLOSING = "</tool_call>";

/** Small models copy what they are shown far better than they follow what they are told. */
const EXAMPLES = [
  {
    question: "What files are here?",
    call: { name: "list_files", arguments: { path: "." } },
    result: ".env\nMakefile\nlib/\nmain.c\nnotes.txt",
    answer: "The folder holds:\n.env\nMakefile\nlib/\nmain.c\nnotes.txt",
  },
  {
    question: "Read the file notes.txt.",
    call: { name: "read_file", arguments: { file_path: "notes.txt" } },
    result: "Buy milk.",
    answer: "It says: Buy milk.",
  },
  {
    question: "What does main.c say?",
    call: { name: "read_file", arguments: { file_path: "main.c" } },
    result: "int main() {}",
    answer: "It says: int main() {}",
  },
  {
    question: "Show me the files here.",
    call: { name: "list_files", arguments: { path: "." } },
    result: "queue.c\nstack.c",
    answer: "The folder holds:\nqueue.c\nstack.c",
  },
  {
    question: "And what is here now?",
    call: { name: "list_files", arguments: { path: "." } },
    result: "go.mod\nserver.go\nweb/",
    answer: "The folder holds:\ngo.mod\nserver.go\nweb/",
  },
];

export function describeTools(tools: readonly ToolSpec[]): string {
  const lines = tools.map(({ name, description, parameters: { properties = {}, required = [] } }) => {
    const keys = Object.keys(properties).map((key) => (required.includes(key) ? key : `${key}?`));
    return `- ${name}(${keys.join(", ")}): ${summarise(description, 160)}`;
  });
  const form = `${CALL_OPENING}{"name":"...","arguments":{...}}${CALL_CLOSING}`;
  return [`To use a tool, reply with ${form} and wait for its result. The tools:`, ...lines].join("\n");
}

/** Exchanges that show a call, its result and an answer, for those of the tools that are on offer. */
export function exampleMessages(tools: readonly ToolSpec[]): Message[] {
  return EXAMPLES.filter(({ call }) => tools.some(({ name }) => name === call.name)).flatMap(
    ({ question, call, result, answer }): Message[] => [
      { role: "user", text: question },
      { role: "assistant", text: "", calls: [{ id: "example", ...call }] },
      { role: "tool", callId: "example", name: call.name, ok: true, text: result },
      { role: "assistant", text: answer, calls: [] },
    ],
  );
}

export function writeCall({ name, arguments: args }: ToolCall): string {
  return `${CALL_OPENING}${JSON.stringify({ name, arguments: args })}${CALL_CLOSING}`;
}

export function writeResult(text: string): string {
  return `Result:\n${text}`;
}

/** Whether the newest call and its result have both been seen before, since the user last spoke. */
export function isGoingRound(messages: readonly Message[]): boolean {
  const turn = messages.slice(messages.findLastIndex((message) => message.role === "user" && !message.injected) + 1);
  const calls = new Map(
    turn
      .flatMap((message) => (message.role === "assistant" ? message.calls : []))
      .map((call) => [call.id, writeCall(call)]),
  );
  const outcomes = turn.flatMap((message) => (message.role === "tool" ? calls.get(message.callId) + message.text : []));
  return outcomes.indexOf(outcomes.at(-1) ?? "") < outcomes.length - 1;
}

/** A reply that starts with a word, and so is no call. */
export const ANSWER_GRAMMAR = String.raw`root ::= [^<{\x00-\x20] [^\x00]*`;

const JSON_RULES = String.raw`
value ::= string | number | object | array | "true" | "false" | "null"
object ::= "{" gap (string ":" gap value ("," gap string ":" gap value)*)? gap "}"
array ::= "[" gap (value ("," gap value)*)? gap "]"
string ::= "\"" ([^"\\\x00-\x1F] | "\\" (["\\/bfnrt] | "u" [0-9a-fA-F]{4}))* "\""
number ::= "-"? ("0" | [1-9] [0-9]*) ("." [0-9]+)?
gap ::= " "?
`;

/** A GBNF grammar for the rest of a call, after its opening: a tool on offer, its own keys, and valid JSON. */
export function callGrammar(tools: readonly ToolSpec[]): string {
  const literal = (text: string): string => JSON.stringify(text);
  const calls = tools.map(({ name, parameters }) => {
    const keys = Object.keys(parameters.properties ?? {}).map((key) => literal(JSON.stringify(key)));
    const pair = `(${keys.join(" | ") || "string"}) ":" gap value`;
    return `${literal(JSON.stringify(name))} "," gap "\\"arguments\\":" gap "{" (${pair} ("," gap ${pair})*)? "}"`;
  });
  return `root ::= "{\\"name\\":" gap (${calls.join(" | ")}) ${literal(`}${CALL_CLOSING}`)}${JSON_RULES}`;
}

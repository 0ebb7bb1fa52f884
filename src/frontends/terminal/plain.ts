import { type AgentEvent, type Answer, cleanOutput, type Question } from "../../core/index.js";
import type { Runtime } from "../../runtime/runtime.js";
import type { SessionOptions } from "../../settings/overrides.js";
import { stopSignal } from "../cli/lifetime.js";
import { complain, print, showNotice } from "../cli/output.js";
import { stdinLines } from "../cli/stdin.js";
import { openChat } from "./chat.js";
import { clean, spelledOut, table } from "./text.js";
import { targetOf } from "./view/wording.js";

/** A line in, an answer out, for when stdin or stdout is not a terminal. Stdout gets only answers and commands' text. */
export async function runPlain(runtime: Runtime, options: SessionOptions): Promise<number> {
  const signal = stopSignal();
  const lines = stdinLines(signal);
  let hasExited = false;
  let hasFailed = false;

  async function nextLine(): Promise<string | undefined> {
    if (hasExited || signal.aborted) return undefined;
    if (process.stdin.isTTY) process.stderr.write("> ");
    return (await lines.next()).value?.trim();
  }

  function ask({ question, options: answers, permission, plan }: Question): Promise<Answer> {
    const scope = permission?.scope && `"session" and "always" cover: ${permission.scope}`;
    const similar = permission?.similar && `"session-similar" and "always-similar" cover: ${permission.similar}`;
    const parts = [
      plan,
      question,
      permission?.preview,
      scope,
      similar,
      answers.length > 0 && `[${answers.join(", ")}]`,
    ];
    process.stderr.write(`${spelledOut(parts.filter(Boolean).join("\n"))}\n`);
    return nextLine();
  }

  await runtime.start(showNotice);
  const chat = await openChat(runtime, options, {
    isInteractive: false,
    show: createPrinter(),
    say: print,
    replay: async () => {},
    page: async ({ load }) => print((await load()).lines.join("\n")),
    async pick(_title, choices) {
      print(
        table(choices.map(({ value, label = "", note = "" }) => [clean(value), clean(`${note}  ${label}`.trim())])),
      );
      return undefined;
    },
    // Piped lines were written before the question was known, so they cannot answer it.
    ask: process.stdin.isTTY ? ask : undefined,
    exit() {
      hasExited = true;
    },
  });
  for (let line = await nextLine(); line !== undefined; line = await nextLine()) {
    if (line && !(await chat.enter(line, signal))) hasFailed = true;
  }
  return hasFailed ? 1 : 0;
}

function createPrinter(): (event: AgentEvent) => void {
  let reply = "";
  return (event) => {
    showNotice(event);
    if (event.task !== undefined) return;
    if (event.type === "text") reply += event.text;
    if (event.type === "tool_start" || event.type === "turn_end") {
      if (reply.trim()) print(cleanOutput(reply));
      reply = "";
    }
    if (event.type === "tool_start") complain(`${event.name} ${targetOf(event.arguments)}`);
    if (event.type === "tool_end" && event.details.whole) print(cleanOutput(event.text));
    if (event.type === "turn_end" && event.error) complain(event.error);
  };
}

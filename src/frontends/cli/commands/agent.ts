import { info, UsageError } from "../../../core/index.js";
import { interpret, type Runtime } from "../../../runtime/runtime.js";
import { openSession } from "../../../runtime/session.js";
import type { SessionOptions } from "../../../settings/overrides.js";
import { type Flags, toOptions } from "../flags.js";
import { stopSignal, withRuntime } from "../lifetime.js";
import { complain, print, showNotice } from "../output.js";
import { readPiped, stdinAsker } from "../stdin.js";

export function run(path: string | undefined, flags: Flags & Partial<HeadlessOptions>): Promise<number> {
  const { prompt } = flags;
  if (prompt === undefined && flags.output) throw new UsageError("--output goes with -p. Give a prompt too.");
  return withRuntime(toOptions(flags, path), async (runtime) => {
    if (prompt !== undefined) return runHeadless(runtime, { ...flags, prompt });
    return (await import("../../terminal/terminal.js")).runTerminal(runtime, flags);
  });
}

export interface HeadlessOptions extends SessionOptions {
  prompt: string;
  output?: "text" | "jsonl";
}

/** One turn. Stdout gets the answer alone, or every event as a line of JSON. */
export async function runHeadless(runtime: Runtime, options: HeadlessOptions): Promise<number> {
  const isJsonl = options.output === "jsonl";
  const typed = [options.prompt, isJsonl ? "" : await readPiped()].filter((part) => part.trim()).join("\n\n");
  if (!typed) throw new UsageError('The prompt is empty. Give one, as in: handloom -p "What is in this folder?"');

  await runtime.start(showNotice);
  const outcome = await interpret(runtime, typed);
  if ("prompt" in outcome) return runTurn(runtime, { ...options, prompt: outcome.prompt });
  print(isJsonl ? JSON.stringify(info(outcome.text)) : outcome.text);
  return 0;
}

async function runTurn(runtime: Runtime, options: HeadlessOptions): Promise<number> {
  const isJsonl = options.output === "jsonl";
  const session = await openSession(runtime, options);
  let isDone = false;
  try {
    for await (const event of session.run(options.prompt, {
      signal: stopSignal(),
      ask: isJsonl ? stdinAsker() : undefined,
    })) {
      if (isJsonl) print(JSON.stringify(event));
      if (!isJsonl || (event.type === "notice" && event.level === "warning")) showNotice(event);
      if (event.type !== "turn_end") continue;
      isDone = event.stop_reason === "done";
      if (!isJsonl && event.answer && (isDone || event.stop_reason === "length")) print(event.answer);
      if (event.error) complain(event.error);
    }
  } finally {
    await session.close();
  }
  return isDone ? 0 : 1;
}

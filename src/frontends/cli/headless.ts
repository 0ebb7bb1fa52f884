import type { AgentEvent, TurnEnd } from "../../core/index.js";
import { info, messageOf, NO_USAGE, toJson, UsageError } from "../../core/index.js";
import { decodeText } from "../../host/files/encoding.js";
import { readRegular } from "../../host/files/regular.js";
import { watchStdout } from "../../host/processes/pipes.js";
import { interpret, type Runtime } from "../../runtime/runtime.js";
import { openSession } from "../../runtime/session.js";
import type { SessionOptions } from "../../settings/overrides.js";
import { stopSignal } from "./lifetime.js";
import { complain, flushed, markStdoutClosed, print, showNotice, stdoutClosed } from "./output.js";
import { openDialogue, readPiped, type StdinDialogue } from "./stdin.js";

const MAX_SCHEMA_BYTES = 1_000_000;

export interface HeadlessOptions extends SessionOptions {
  prompt: string;
  output?: "text" | "json" | "jsonl";
  /** A file's path. */
  schema?: string;
}

/** One turn. Stdout gets the answer alone, the turn's end as JSON, or every event as a line of JSON. */
export async function runHeadless(runtime: Runtime, options: HeadlessOptions): Promise<number> {
  const { output = "text" } = options;
  const schema = options.schema === undefined ? undefined : await readSchema(runtime, options.schema);
  const piped = output === "jsonl" ? undefined : await readPiped();
  // A pipe that was silent at first is still listened to.
  const dialogue = piped === undefined ? await openDialogue(output === "jsonl") : undefined;
  const typed = [options.prompt, piped ?? dialogue?.opening].filter((part) => part?.trim()).join("\n\n");
  if (!typed) throw new UsageError('The prompt is empty. Give one, as in: handloom -p "What is in this folder?"');

  await runtime.start(showNotice);
  const outcome = await interpret(runtime, typed);
  if ("prompt" in outcome) return runTurn(runtime, { ...options, prompt: outcome.prompt }, schema, dialogue);
  if (schema) throw new UsageError("That command asks no model, so --schema cannot be kept.");
  const end: TurnEnd = { type: "turn_end", answer: outcome.text, stop_reason: "done", usage: NO_USAGE };
  print(output === "text" ? outcome.text : JSON.stringify(output === "json" ? end : info(outcome.text)));
  return 0;
}

async function readSchema({ host }: Runtime, name: string): Promise<object> {
  try {
    const source = readRegular(host.paths.resolve(name), "it", MAX_SCHEMA_BYTES);
    if (!source) throw new Error("there is no such file.");
    if (source.size > MAX_SCHEMA_BYTES) throw new Error("it is over 1 MB.");
    return JSON.parse(await decodeText(source.start));
  } catch (error) {
    throw new UsageError(`--schema cannot use ${name}: ${messageOf(error)}`);
  }
}

async function runTurn(
  runtime: Runtime,
  options: HeadlessOptions,
  schema?: object,
  dialogue?: StdinDialogue,
): Promise<number> {
  const { output = "text" } = options;
  const session = await openSession(runtime, options);
  const signal = AbortSignal.any([stopSignal(), stdoutClosed]);
  let isDone = false;
  dialogue?.onInput(session.steer);
  const stopWatching = watchStdout(() => runtime.host.programs.findBasic("bash"), markStdoutClosed);
  try {
    for await (const event of session.run(options.prompt, { signal, schema, ask: dialogue?.ask })) {
      if (output === "jsonl" || (output === "json" && event.type === "turn_end")) print(toJson(event));
      // A line of JSON has told of the rest.
      if (output !== "jsonl" || (event.type === "notice" && event.level === "warning")) showNotice(event);
      showDenial(event);
      if (event.type !== "turn_end") continue;
      isDone = event.stop_reason === "done";
      const isWorthShowing = isDone || (event.stop_reason === "length" && !schema);
      if (output === "text" && event.answer && isWorthShowing) print(event.answer);
      if (event.error) complain(stdoutClosed.aborted ? "stdout was closed, so the turn was ended." : event.error);
    }
  } finally {
    stopWatching();
    await session.close();
  }
  const wasAllHeard = dialogue?.end() ?? true;
  await flushed();
  const isLost = isDone && stdoutClosed.aborted;
  if (isLost) complain("stdout was closed before the answer was written.");
  return isDone && wasAllHeard && !isLost ? 0 : 1;
}

function showDenial(event: AgentEvent): void {
  if (event.type === "tool_end" && event.details.denied) complain(`denied ${event.name}: ${event.details.denied}`);
}

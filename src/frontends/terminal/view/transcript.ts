import { type AgentEvent, describeProgress, type Notice } from "../../../core/index.js";
import { accent, bar, bold, clean, dim, hang, oneLine, red, yellow } from "../text.js";
import { finishedRows, runningRows, type ShownCall, type ToolEnd } from "./call.js";
import type { TextStream } from "./markdown.js";
import { targetOf } from "./wording.js";

const KEPT_OUTPUT = 4000;
const KEPT_CALLS = 100;

export interface PastCall extends ShownCall {
  end: ToolEnd;
  session: string;
  /** The transcript has said that there is more to see. */
  isCut: boolean;
}

/** Turns events into finished lines, and holds only what is still going on. */
export interface Transcript {
  show(event: AgentEvent): Promise<void>;
  /** What the user entered. */
  echo(text: string): void;
  say(text: string): void;
  /** Rows that are already laid out, as a paragraph of their own. */
  print(rows: string[]): void;
  /** The user has answered this call's question, so its clock starts again. */
  answered(id: string): void;
  /** The newest calls that have ended, oldest first. */
  pastCalls(): PastCall[];
  liveRows(): string[];
  /** What is being done, in a few words. */
  activity(): string;
}

export function createTranscript(
  write: (lines: string[]) => void,
  width: () => number,
  sessionId = () => "",
): Transcript {
  const calls = new Map<string, ShownCall>();
  let speech: { type: string; stream: TextStream } | undefined;
  /** Notices that wait for the end of the paragraph that is being written. */
  const held: string[][] = [];
  let download: Notice | undefined;
  const past: PastCall[] = [];
  let wait: string | undefined;
  let step: string | undefined;
  /** Blank lines are owed, and paid only before more text, so there are never two in a row. */
  let owesGap = true;
  /** Calls of one line each stand together. */
  let followsShortCall = false;

  function append(rows: string[]): void {
    for (const row of rows) {
      if (row) write(owesGap ? ["", row] : [row]);
      owesGap = !row;
      followsShortCall = false;
    }
  }

  function endSpeech(): void {
    append(speech?.stream.end() ?? []);
    speech = undefined;
    for (const rows of held.splice(0)) print(rows);
  }

  function print(rows: string[]): void {
    append(["", ...rows, ""]);
  }

  async function speak({ type, text }: { type: "text" | "reasoning"; text: string }): Promise<void> {
    if (speech?.type !== type) {
      const { markdownStream, reasoningStream } = await import("./markdown.js");
      endSpeech();
      append([""]);
      speech = { type, stream: (type === "text" ? markdownStream : reasoningStream)(width) };
    }
    const finished = speech.stream.push(text);
    append(finished);
    if (finished.at(-1) === "") for (const rows of held.splice(0)) print(rows);
  }

  function notify(notice: Notice): void {
    const { level, text, progress } = notice;
    if (notice.passing) {
      wait = text;
      return;
    }
    const isKnown = download?.text === text;
    download = progress && notice;
    if (isKnown) return;
    const rows =
      level === "warning" ? hang(yellow("! "), yellow(clean(text)), width()) : hang("  ", dim(clean(text)), width());
    if (speech) held.push(rows);
    else print(rows);
  }

  function track(event: Extract<AgentEvent, { id: string }>): void {
    // A subagent has one row, which shows its newest call until the next.
    const key = event.task === undefined ? event.id : `task ${event.task}`;
    const now = Date.now();
    if (event.type === "tool_start") {
      const { name, task, arguments: args } = event;
      const command = typeof args.command === "string" ? args.command : undefined;
      const facts = { name, task, command, target: name === "propose_plan" ? "" : targetOf(args) };
      calls.set(key, { ...facts, startedAt: now, heardAt: now, output: "", resources: new Map() });
    }
    const call = calls.get(key);
    if (!call) return;
    call.heardAt = now;
    if (event.type === "tool_progress") {
      const { resource, status } = event.details ?? {};
      if (typeof resource === "string") call.resources.set(resource, String(status));
      else call.output = (call.output + (event.text ?? "")).slice(-KEPT_OUTPUT);
    }
    if (event.type !== "tool_end" || event.task !== undefined) return;
    calls.delete(key);
    const plan = event.details.plan;
    if (plan) step = plan.find(({ state }) => state === "in_progress")?.text;
    const rows = finishedRows(call, event, width());
    past.push({ ...call, end: event, session: sessionId(), isCut: rows.some((row) => row.includes("Ctrl+O")) });
    if (past.length > KEPT_CALLS) past.shift();
    owesGap = !(followsShortCall && rows.length === 1);
    append(rows);
    followsShortCall = rows.length === 1;
  }

  async function show(event: AgentEvent): Promise<void> {
    const isOwn = event.task === undefined;
    if (isOwn) wait = undefined;
    if (isOwn && event.type === "tool_start") endSpeech();
    // The call that waits for a subagent is not silent while that works.
    if (!isOwn) for (const call of calls.values()) call.heardAt = Date.now();
    if (!isOwn && event.type === "turn_end") calls.delete(`task ${event.task}`);
    if ("id" in event) return track(event);
    // Of a subagent, only the calls and the warnings are shown.
    if (event.type === "notice" && (isOwn || event.level === "warning")) return notify(event);
    if (!isOwn) return;
    if (event.type === "text" || event.type === "reasoning") return speak(event);
    if (event.type !== "turn_end") return;
    endSpeech();
    calls.clear();
    [step, download] = [undefined, undefined];
    const paint = event.stop_reason === "cancelled" ? dim : red;
    if (event.error) print(hang(paint("■ "), paint(clean(event.error)), width()));
  }

  return {
    show,
    print,
    pastCalls: () => [...past],
    say: (text) => print(hang("  ", text, width())),
    echo(text) {
      endSpeech();
      [download, wait] = [undefined, undefined];
      print(hang(bold(accent("› ")), bold(clean(text)), width()));
    },
    answered(id) {
      const call = calls.get(id);
      if (call) call.startedAt = call.heardAt = Date.now();
    },
    liveRows() {
      const spoken = [...(speech?.stream.preview() ?? []), ...held.flatMap((rows) => ["", ...rows])];
      const running = [...calls.values()].flatMap((call) => runningRows(call, width()));
      const rows = [...(owesGap && spoken[0] ? [""] : []), ...spoken, ...(running.length > 0 ? ["", ...running] : [])];
      return rows.slice(0, rows.findLastIndex(Boolean) + 1);
    },
    activity() {
      const { done = 0, total = 0, unit } = download?.progress ?? {};
      if (done >= total) return oneLine(wait ?? step ?? (speech?.type === "reasoning" ? "Thinking" : "Working"), 50);
      return `${bar(done / total)} ${describeProgress({ done, total, unit })}`;
    },
  };
}

import { type AgentEvent, cleanOutput, codeOf, describeProgress, type Progress } from "../../core/index.js";

const BAR_CELLS = 24;

const closing = new AbortController();
/** Aborts when the reader, such as `head`, is found to have left. */
export const stdoutClosed: AbortSignal = closing.signal;
export const markStdoutClosed = (): void => closing.abort();

for (const stream of [process.stdout, process.stderr]) {
  stream.on("error", (error) => {
    if (codeOf(error) !== "EPIPE" && codeOf(error) !== "ECONNRESET") throw error;
    if (stream === process.stdout) closing.abort();
  });
}

/** Prints a line on stdout. A terminal never gets control codes from a model or a tool. */
export function print(text: string): void {
  const line = text.endsWith("\n") ? text : `${text}\n`;
  process.stdout.write(process.stdout.isTTY ? cleanOutput(line) : line);
}

export function complain(text: string): void {
  process.stderr.write(`handloom: ${cleanOutput(text)}\n`);
}

let lastTenth: number | undefined;

/** Shows notices on stderr: progress as a bar on a terminal, and as a line for each tenth in a log. */
export function showNotice(event: AgentEvent): void {
  if (event.type !== "notice") return;
  if (event.progress) showProgress(event.text, event.progress);
  else complain(event.level === "warning" ? `warning: ${event.text}` : event.text);
}

function showProgress(text: string, progress: Progress): void {
  const share = Math.min(progress.done / (progress.total || 1), 1);
  const bar = "#".repeat(Math.round(share * BAR_CELLS)).padEnd(BAR_CELLS, "-");
  const line = `[${bar}] ${describeProgress(progress)}  ${cleanOutput(text)}`;
  if (process.stderr.isTTY)
    process.stderr.write(`\r\x1b[K${line.slice(0, process.stderr.columns - 1)}${share === 1 ? "\n" : ""}`);
  else if (Math.floor(share * 10) !== lastTenth) process.stderr.write(`${line}\n`);
  lastTenth = Math.floor(share * 10);
}

export async function flushed(): Promise<void> {
  await Promise.all([process.stdout, process.stderr].map((stream) => new Promise((done) => stream.write("", done))));
}

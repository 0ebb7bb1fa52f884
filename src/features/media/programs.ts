// The programs that parse a user's file. They run in the sandbox, on a copy under a name of ours.

import { createWriteStream } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { type Call, cleanOutput, codeOf, formatBytes, formatDuration, summarise, ToolError } from "../../core/index.js";
import { blocksOf, type Source } from "../../host/files/lines.js";
import type { Host } from "../../host/host.js";
import type { Captured } from "../../host/shell/types.js";
import { tempFolderOf } from "../../settings/settings.js";

/** The copy's name. The user's own could be taken for an option, a URL or a pattern. */
export const INPUT = "input";

const POPPLER = { brew: "brew install poppler", other: "sudo apt install poppler-utils" };
const INSTALLS = {
  tesseract: { brew: "brew install tesseract", other: "sudo apt install tesseract-ocr" },
  pdfinfo: POPPLER,
  pdftoppm: POPPLER,
  ffmpeg: { brew: "brew install ffmpeg", other: "sudo apt install ffmpeg" },
  "whisper-cli": { brew: "brew install whisper-cpp", other: "conda install -c conda-forge whisper.cpp" },
};

export type MediaProgram = keyof typeof INSTALLS;

/** A folder that holds `INPUT` for as long as a job lasts. */
export interface Bench {
  folder: string;
  /** Runs a program there. It rejects unless the program succeeds within `timeoutMs`. */
  run(program: MediaProgram, args: string[], timeoutMs: number): Promise<Captured>;
}

export function installCommand(program: MediaProgram): string {
  return INSTALLS[program][process.platform === "darwin" ? "brew" : "other"];
}

function needProgram(program: MediaProgram, { programs }: Host): string {
  const path = programs.find(program);
  if (!path) throw new ToolError(`${program} is not installed. Install it with: ${installCommand(program)}`);
  return path;
}

export function checkSize({ size }: Source, name: string, maxBytes: number, nextStep: string): void {
  if (size > maxBytes) throw new ToolError(`${name} is over the limit of ${formatBytes(maxBytes)}. ${nextStep}`);
}

export async function withCopy<Result>(
  source: Source,
  host: Host,
  call: Call,
  work: (bench: Bench) => Promise<Result>,
): Promise<Result> {
  const { settings, paths, shell } = host;
  const { signal, turn } = call;
  const folder = await mkdtemp(join(paths.resolve(tempFolderOf(settings.env)), "handloom-media-"));

  const run: Bench["run"] = async (program, args, timeoutMs) => {
    const argv = [needProgram(program, host), ...args];
    // Tesseract's threads spin while they wait, which costs more than they gain.
    const env = program === "tesseract" ? { OMP_THREAD_LIMIT: "1" } : {};
    const progress = program === "whisper-cli" ? call.progress : undefined;
    const result = await shell.capture({ argv, cwd: folder, env, timeoutMs }, { signal, turn, progress });
    signal.throwIfAborted();
    if (result.timedOut) throw new ToolError(`${program} was stopped after ${formatDuration(timeoutMs)}.`);
    if (result.code !== 0) throw failure(program, result.stderr || `exit code ${result.code}`, paths.show(source.path));
    return result;
  };

  try {
    await pipeline(blocksOf(source), createWriteStream(join(folder, INPUT), { flags: "wx" }), { signal });
    return await work({ folder, run });
  } catch (error) {
    if (codeOf(error) !== "ENOSPC") throw error;
    const nextStep = "Free some space, or point TMPDIR at another folder.";
    throw new ToolError(`The disk that holds ${dirname(folder)} has no room for a copy of the file. ${nextStep}`);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

function failure(program: MediaProgram, said: string, name: string): ToolError {
  const lastWords = cleanOutput(said).trim().split("\n").slice(-3).join(" ");
  return new ToolError(`${program} failed on ${name}: ${summarise(lastWords, 400)}`);
}

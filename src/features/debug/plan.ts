import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import { type Access, quote, ToolError } from "../../core/index.js";
import { notFound } from "../../host/files/regular.js";
import type { Host } from "../../host/host.js";
import { readProcFile } from "../../host/processes/tree.js";
import { chooseAdapters, runnerOf } from "./dap/adapters.js";
import type { Breakpoint } from "./dap/breakpoints.js";
import type { DebugPlan, DebugTarget } from "./dap/start.js";
import type { DebugArguments } from "./parameters.js";

/** From the arguments of `start` to what will be started. */
export function planOf(args: DebugArguments, host: Host): DebugPlan {
  const program = args.program ? existing(args.program, host) : undefined;
  // Lines with no file are the program's.
  const breakpoints = breakpointsOf({ ...args, file: args.file || (args.lines && program) }, host);
  return {
    adapters: chooseAdapters(host.settings, args.adapter, program),
    target: targetOf(args, program, host),
    breakpoints,
    stopOnEntry: args.stop_on_entry ?? breakpoints.length === 0,
  };
}

function targetOf({ pid, args = [], cwd = "." }: DebugArguments, program: string | undefined, host: Host): DebugTarget {
  if (pid === process.pid)
    throw new ToolError(`Process ${pid} is Handloom itself, which cannot go on once it is stopped.`);
  if (pid !== undefined) return { pid };
  if (!program) throw new ToolError("start needs a program to launch, or a pid to attach to.");
  return { program, args, cwd: existing(cwd, host) };
}

/** Those of `breaks`, and those of `file` and `lines`. */
export function breakpointsOf({ breaks = [], file, lines = [], condition }: DebugArguments, host: Host): Breakpoint[] {
  return [...breaks, ...(file ? [{ file, lines, condition }] : [])].flatMap((place) => {
    const path = existing(place.file, host);
    return place.lines.map((line) => ({ path, line, condition: place.condition || undefined }));
  });
}

function existing(name: string, { paths }: Host): string {
  const path = paths.resolve(name);
  if (!existsSync(path)) throw notFound(path, name);
  return path;
}

/** The gate judges a launch as the shell command that would run the same program. */
export function accessOf({ adapters: [adapter], target, breakpoints }: DebugPlan, { paths, settings }: Host): Access {
  if ("pid" in target) return { unconfined: `attaching to process ${target.pid}${nameOf(target.pid)}` };
  const { program, args, cwd } = target;
  const runner = adapter && runnerOf(adapter, program);
  const name = cwd === settings.cwd ? paths.show(program) : program;
  const word = runner || isAbsolute(name) ? name : `./${name}`;
  const launch = [runner ?? [], [word, ...args].map(spell)].flat().join(" ");
  // A condition is code that the debugger runs, so a harmless program must not vouch for it.
  const evaluator = adapter && breakpoints.some(({ condition }) => condition) ? `; ${spell(adapter.name)}` : "";
  return { command: { text: launch + evaluator, cwd } };
}

/** The sandbox numbers its processes anew, so an id that was seen there means another process here. */
function nameOf(pid: number): string {
  const name = readProcFile(pid, "comm").trim();
  return name && `, ${name}`;
}

function spell(word: string): string {
  return /^[\w./-]+$/.test(word) ? word : quote(word);
}

import { CommanderError } from "commander";
import { HandloomError, messageOf, UsageError } from "../../core/index.js";
import { complain, flushed } from "./output.js";
import { buildProgram } from "./program.js";

function exitCodeFor(error: unknown): number {
  // Commander has printed its own message.
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
  const isDebugging = process.argv.includes("--debug");
  const hint = error instanceof HandloomError || isDebugging ? "" : " Run it again with --debug to see where.";
  complain(`${(isDebugging && error instanceof Error && error.stack) || messageOf(error)}${hint}`);
  return error instanceof UsageError ? 2 : 1;
}

async function main(): Promise<void> {
  try {
    await buildProgram().parseAsync();
  } catch (error) {
    process.exitCode = exitCodeFor(error);
  }
  // An open stdin or a kept-alive socket must not hold the process.
  await flushed();
  process.exit();
}

process.on("uncaughtException", (error) => process.exit(exitCodeFor(error)));
void main();

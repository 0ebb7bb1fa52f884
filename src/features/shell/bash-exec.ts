import type { Arguments, Tool } from "../../core/index.js";
import { defineTool, formatDuration, lines, objectOf, quote, ToolError, tailOf } from "../../core/index.js";
import type { Host } from "../../host/host.js";
import { maskOf } from "../../host/secrets/scanner.js";
import { analyseIn } from "../../host/shell/analysis/in-workspace.js";
import { dropLog, readLog } from "../../host/shell/excerpts.js";
import type { RunResult } from "../../host/shell/types.js";
import type { FollowedJobs } from "./followed.js";
import { BLOCKED } from "./words.js";

export const bashExec = (host: Host, followed: FollowedJobs): Tool =>
  defineTool({
    name: "bash_exec",
    aliases: "bash sh shell exec execute run run_command command cmd terminal console zsh system".split(" "),
    description:
      "Run a bash command. Each starts afresh in the working folder. With no timeout_ms a slow one becomes a job, whose end you are told.",
    parameters: objectOf(["command"], {
      command: { type: "string", minLength: 1 },
      timeout_ms: { type: "integer", minimum: 0, description: "Give it for builds and tests" },
      cwd: { type: "string" },
      stdin: { type: "string" },
      tty: { type: "boolean", description: "For a program that asks questions" },
      background: { type: "boolean", description: "For servers" },
      unconfined: { type: "boolean", description: "Ask to leave the sandbox, after it blocked this" },
    }),
    synonyms: {
      command: ["cmd", "script", "shell", "code", "bash", "input"],
      cwd: ["workdir", "working_directory", "directory", "dir"],
      tty: ["pty", "interactive"],
      background: ["run_in_background", "is_background"],
    },
    clearance: "exec",
    governs: "command",
    annotations: { openWorld: true },
    available: host.settings.tools.bash.enabled,
    advertised: true,
    reshape: joinWords,
    mend: async (args) => refuseMistakes(host, await decodeCommand(args)),
    access: ({ command, cwd, stdin, unconfined }) => ({
      // As a pipe, so that the gate judges the input too and the user sees it.
      command: { text: stdin ? `printf %s ${quote(stdin)} | {\n${command}\n}` : command, cwd },
      unconfined: unconfined ? "the model asks to run it outside the sandbox" : undefined,
    }),

    async run({ command, timeout_ms: timeoutMs = 0, cwd, background, stdin, tty }, call) {
      if (command.includes("\0")) throw new ToolError("A command cannot hold a NUL character. Use printf to make one.");
      const request = { command, cwd, timeoutMs, background, stdin, tty, grant: call.grant };
      const result = await host.shell.run(request, call);
      const { status, code, logs, output, jobId, blocked, refusals = [] } = result;
      const details = { status, code, job_id: jobId };
      if (status === "backgrounded") {
        const soFar = outputSoFar(result, host);
        if (jobId) followed.note(call, jobId, soFar.isWhole ? result.seen : undefined);
        const fields = { status, job_id: jobId, output: soFar.text || undefined };
        return { text: lines(JSON.stringify(fields), ...refusals), details };
      }
      if (jobId) followed.note(call, jobId, result.seen);
      // One that only reads is showing someone else's question, and one with a pipe or a file may have had its answers.
      const isUnanswered =
        result.hasAsked && !stdin && !/[|<]/.test(command) && !(await analyseIn(host, command, cwd)).readOnly;

      const text = lines(
        output,
        status === "timed out" && `timed out after ${formatDuration(timeoutMs)}, and was stopped`,
        status === "cancelled" && "stopped before it finished",
        !!code && `exit code ${code}`,
        !!jobId && `What it left running is job ${jobId}; bash_job_kill stops it.`,
        isUnanswered && UNANSWERED,
        ...refusals,
        blocked && BLOCKED[blocked === "write" && host.mode() === "plan" ? "plan" : blocked],
      );
      return { ok: code === 0 && !isUnanswered, text, logs, details };
    },
  });

export const bashp = (host: Host): Tool =>
  defineTool({
    name: "bashp",
    description: "Analyse a bash command without running it: its parts, whether it only reads, and what would ask.",
    parameters: { type: "object", properties: { command: { type: "string" } }, required: ["command"] },
    synonyms: { command: ["cmd", "script", "code", "input"] },
    clearance: "none",
    mend: decodeCommand,

    async run({ command }) {
      const { understood, pastLimit, readOnly, parts, reads, writes, hardstop, unconfined } = await analyseIn(
        host,
        command,
      );
      const shown = parts.map((part) => ({ command: part.text, read_only: part.readOnly }));
      return JSON.stringify({
        understood,
        past_limit: pastLimit,
        read_only: readOnly,
        parts: shown,
        reads,
        writes,
        hardstop,
        unconfined,
      });
    },
  });

const UNANSWERED = "It asked a question, and nobody answered. Run it with tty: true, or give the answers as stdin.";
const SO_FAR_BYTES = 4000;

/** The end of what a command has printed by the time that it becomes a job. */
function outputSoFar({ logs, output }: RunResult, { secrets }: Host): { text: string; isWhole: boolean } {
  const whole = lines(secrets.redact(output ?? ""), ...logs.map((log) => readLog(log, secrets.redact).text.trimEnd()));
  for (const log of logs) dropLog(log);
  const end = tailOf(whole, SO_FAR_BYTES);
  return { text: end === whole ? end : `[…]\n${end}`, isWhole: end === whole };
}

const SYNTAX_CHECK_MS = 5000;
/** No system takes a longer argument, and parsing one takes seconds. */
const MAX_CHARACTERS = 1024 * 1024;

/** Some models give a program and its arguments as a list. */
function joinWords(args: Arguments): Arguments {
  if (!Array.isArray(args.command)) return args;
  const words = args.command.map(String);
  // One item, or a first with spaces in it, is a command line and not a program's name.
  return {
    ...args,
    command: words.length === 1 || words[0]?.includes(" ") ? words.join("\n") : words.map(quote).join(" "),
  };
}

async function decodeCommand<Args extends { command: string }>(args: Args): Promise<Args> {
  if (args.command.length > MAX_CHARACTERS)
    throw new ToolError("The command is over 1 MiB, so nothing ran. Put its text in a file, and run that.");
  const { decodeEntities } = await import("../../host/shell/analysis/entities.js");
  return { ...args, command: decodeEntities(args.command) };
}

/** Tells the model of a slip, which the gate could only ask the user about, or would let through. */
async function refuseMistakes<Args extends { command: string; cwd?: string }>(host: Host, args: Args): Promise<Args> {
  const { command, cwd } = args;
  const { understood, pastLimit, readOnly } = await analyseIn(host, command, cwd);
  if (!understood && !pastLimit) {
    const request = { argv: ["bash", "-n", "-O", "extglob"], stdin: command, timeoutMs: SYNTAX_CHECK_MS };
    const { code, stderr } = await host.shell.capture(request, { signal: new AbortController().signal });
    if (code === 2) throw new ToolError(`The command is not valid bash, so nothing ran.\n${stderr.trim()}`);
  }
  const name = readOnly ? undefined : host.secrets.names().find((each) => command.includes(maskOf(each)));
  if (name) {
    throw new ToolError(
      `${maskOf(name)} only stands for a secret, so nothing ran. Let the command take the value from its variable or file, or use edit_file on the other lines.`,
    );
  }
  return args;
}

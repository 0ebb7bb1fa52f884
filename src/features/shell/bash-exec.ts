import { ToolError } from "../../core/errors.js";
import { formatDuration, lines } from "../../core/text.js";
import { defineTool, type Tool } from "../../core/tool.js";
import type { Host } from "../../host/host.js";
import { analyseIn } from "../../host/shell/analysis/in-workspace.js";
import { decodeCommand, joinWords, refuseMistakes } from "./command.js";
import { BLOCKED } from "./jobs.js";

export const bashExec = (host: Host): Tool =>
  defineTool({
    name: "bash_exec",
    aliases: "bash sh shell exec execute run run_command command cmd terminal console zsh system".split(" "),
    description:
      "Run a bash command, with no stdin. Each starts afresh in the working folder. A slow one becomes a job.",
    parameters: {
      type: "object",
      properties: {
        command: { type: "string", minLength: 1 },
        timeout_ms: { type: "integer", minimum: 0 },
        cwd: { type: "string" },
        background: { type: "boolean", description: "For servers" },
        unconfined: { type: "boolean", description: "Ask to leave the sandbox, after it blocked this" },
      },
      required: ["command"],
    },
    synonyms: {
      command: ["cmd", "script", "shell", "code", "bash", "input"],
      cwd: ["workdir", "working_directory", "directory", "dir"],
      background: ["run_in_background", "is_background"],
    },
    clearance: "exec",
    governs: "command",
    annotations: { openWorld: true },
    available: host.settings.tools.bash.enabled,
    advertised: true,
    reshape: joinWords,
    mend: async (args) => refuseMistakes(host, await decodeCommand(args)),
    access: ({ command, cwd, unconfined }) => ({
      command: { text: command, cwd },
      unconfined: unconfined ? "the model asks to run it outside the sandbox" : undefined,
    }),

    async run({ command, timeout_ms: timeoutMs = 0, cwd, background, unconfined }, call) {
      if (command.includes("\0")) throw new ToolError("A command cannot hold a NUL character. Use printf to make one.");
      // The gate has asked about either reason to leave the sandbox.
      const leaves = unconfined || !!(await analyseIn(host, command, cwd)).unconfined;
      const request = { command, cwd, timeoutMs, background, unconfined: leaves };
      const { status, code, logs, output, jobId, blocked } = await host.shell.run(request, call);
      const details = { status, code, job_id: jobId };
      if (status === "backgrounded") return { text: JSON.stringify({ status, job_id: jobId }), details };

      const text = lines(
        output,
        status === "timed out" && `timed out after ${formatDuration(timeoutMs)}, and was stopped`,
        status === "cancelled" && "stopped before it finished",
        !!code && `exit code ${code}`,
        !!jobId && `What it left running is job ${jobId}; bash_job_kill stops it.`,
        blocked && BLOCKED[blocked],
      );
      return { ok: code === 0, text, logs, details };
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
      const { understood, readOnly, parts, reads, writes, hardstop, unconfined } = await analyseIn(host, command);
      const shown = parts.map((part) => ({ command: part.text, read_only: part.readOnly }));
      return JSON.stringify({ understood, read_only: readOnly, parts: shown, reads, writes, hardstop, unconfined });
    },
  });

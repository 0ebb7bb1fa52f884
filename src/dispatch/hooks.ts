import { PermissionError } from "../core/errors.js";
import { type TurnEnd, warning } from "../core/event.js";
import type { Feature } from "../core/feature.js";
import type { Arguments } from "../core/message.js";
import { summarise } from "../core/text.js";
import type { Call, Tool, ToolOutput } from "../core/tool.js";
import type { Turn } from "../core/turn.js";
import type { Host } from "../host/host.js";
import type { Settings } from "../settings/settings.js";
import { means } from "./registry.js";

const BLOCK = 2;
const MAX_OUTPUT_BYTES = 16_384;

type Hook = Settings["hooks"][number];

/** The user's own commands around calls and turns. They are not sandboxed, and undo covers what they change. */
export interface Hooks {
  before(tool: Tool, args: Arguments, turn: Turn): Promise<void>;
  /** Adds a failing hook's complaint, and then the features' notes, to the output. */
  after(tool: Tool, args: Arguments, output: ToolOutput, call: Call): Promise<ToolOutput>;
  turnEnd(turn: Turn, end: TurnEnd): Promise<void>;
}

export function createHooks({ settings, shell, secrets, journal }: Host, features: Feature[]): Hooks {
  async function* failures(
    on: Hook["on"],
    tool: Tool | undefined,
    facts: object,
    turn: Turn,
  ): AsyncGenerator<{ code: number; text: string }> {
    for (const hook of settings.hooks.filter((each) => each.on === on && (!tool || means(each.tool, tool)))) {
      const input = {
        event: on,
        session: turn.session,
        cwd: settings.cwd,
        tool: tool && (tool.label ?? tool.name),
        ...facts,
      };
      const request = {
        argv: ["sh", "-c", hook.command],
        stdin: `${JSON.stringify(secrets.redactDeep(input))}\n`,
        timeoutMs: hook.timeout,
        maxBytes: MAX_OUTPUT_BYTES,
        confined: false,
      };
      // A cancelled turn has still ended.
      const signal = on === "turn_end" ? new AbortController().signal : turn.signal;
      const { code, stdout, stderr, timedOut } = await (await journal()).watch(turn, () =>
        shell.capture(request, { signal }),
      );
      if (code === 0 && !timedOut) continue;
      const reason = timedOut ? "it timed out" : stderr.trim() || stdout.trim() || `exit code ${code}`;
      const verb = on === "before_tool" && code === BLOCK ? "blocked the call" : "failed";
      yield { code, text: `the ${on} hook \`${summarise(hook.command, 60)}\` ${verb}: ${reason}` };
    }
  }

  return {
    async before(tool, args, turn) {
      for await (const { code, text } of failures("before_tool", tool, { arguments: args }, turn)) {
        if (code === BLOCK) throw new PermissionError(text);
        turn.emit(warning(text));
      }
    },
    async after(tool, args, output, call) {
      let { text } = output;
      const facts = { arguments: args, ok: output.ok ?? true, text };
      for await (const failure of failures("after_tool", tool, facts, call.turn))
        text += `\n[Afterwards ${failure.text}]`;
      for (const feature of features) {
        const note = await feature.annotate?.(output, call).catch(() => undefined);
        if (note) text += `\n${note}`;
      }
      return { ...output, text };
    },
    async turnEnd(turn, { answer, stop_reason }) {
      for await (const { text } of failures("turn_end", undefined, { answer, stop_reason }, turn))
        turn.emit(warning(text));
    },
  };
}

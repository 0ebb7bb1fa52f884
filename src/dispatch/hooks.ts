// The user's own commands around calls and turns. One that may run the project's code is sandboxed. Undo covers what they change.

import { PermissionError, summarise, type ToolOutput, type Turn, type TurnEnd, warning } from "../core/index.js";
import type { Host } from "../host/host.js";
import type { Captured } from "../host/shell/types.js";
import type { Settings } from "../settings/settings.js";
import { means } from "./registry.js";
import { failure, type IncomingCall, type Next, type RunningCall } from "./stage.js";

const BLOCK = 2;
const MAX_OUTPUT_BYTES = 16_384;

type Hook = Settings["hooks"][number];
type Occasion = Pick<IncomingCall, "host" | "turn" | "tool" | "skip">;

/** The stage. A failing `after_tool` hook's complaint, and then the features' notes, are added to the output. */
export async function hooks(running: RunningCall, next: Next): Promise<ToolOutput> {
  const { turn, args, call } = running;
  for (const hook of hooksFor("before_tool", running)) {
    const fault = await runHook(hook, { arguments: args }, running, turn.signal);
    if (fault?.objects) throw new PermissionError(fault.text);
    if (fault) turn.emit(warning(fault.text));
  }

  const output = await next().catch((cause) => failure(cause, call.signal));
  const additions = [...(await runAfterHooks(output, running)), ...(await running.annotate(output, call))];
  return additions.length > 0 ? { ...output, text: [output.text, ...additions].join("\n") } : output;
}

/** Gives their complaints, and what they changed in the files that the call wrote, as a formatter does. */
async function runAfterHooks({ ok = true, text, details }: ToolOutput, running: RunningCall): Promise<string[]> {
  const { host, turn, args, call } = running;
  const due = hooksFor("after_tool", running);
  if (due.length === 0) return [];
  const written = Array.isArray(details?.diffs) ? details.diffs.flatMap((each) => each?.path ?? []) : [];
  const notes: string[] = [];
  const diffs = await host.files.follow(written, call, async () => {
    for (const hook of due) {
      // A cancelled call has still ended.
      const fault = await runHook(
        hook,
        { arguments: args, ok, text },
        running,
        turn.signal.aborted ? undefined : turn.signal,
      );
      if (fault) notes.push(`[Afterwards ${fault.text}]`);
    }
  });
  return [...notes, ...diffs.map(({ path, diff }) => `[A hook then changed ${path}:]\n${diff}`)];
}

/** Gives the complaints of those that exit with 2, if the turn `canGoOn`. Other faults only warn. */
export async function runTurnEndHooks(
  host: Host,
  turn: Turn,
  { answer, stop_reason }: Pick<TurnEnd, "answer" | "stop_reason">,
  canGoOn = false,
): Promise<string[]> {
  const complaints: string[] = [];
  for (const hook of hooksFor("turn_end", { host, turn })) {
    const fault = await runHook(hook, { answer, stop_reason }, { host, turn }, canGoOn ? turn.signal : undefined);
    if (fault?.objects && canGoOn) complaints.push(fault.text);
    else if (fault) turn.emit(warning(fault.text));
  }
  return complaints;
}

function hooksFor(on: Hook["on"], { host, tool }: Occasion): Hook[] {
  return host.settings.hooks.filter((hook) => hook.on === on && (!tool || means(hook.tool, tool)));
}

/** Gives nothing for a hook that succeeded. */
async function runHook(
  { on, command, timeout, sandbox }: Hook,
  facts: object,
  { host, turn, tool, skip }: Occasion,
  signal = new AbortController().signal,
): Promise<{ objects: boolean; text: string } | undefined> {
  const input = { event: on, session: turn.session, cwd: host.settings.cwd, tool: tool?.label ?? tool?.name, ...facts };
  const stdin = `${JSON.stringify(host.secrets.redactDeep(input))}\n`;
  const request = { argv: ["/bin/sh", "-c", command], stdin, timeoutMs: timeout, maxBytes: MAX_OUTPUT_BYTES };
  const isUnconfined = !(
    sandbox ?? !(await (await import("../host/shell/project-code.js")).findProjectCode(host, command)).isRuledOut
  );
  const start = (): Promise<Captured> =>
    host.shell.capture({ ...request, grant: { isUnconfined } }, { signal }).catch((error) => {
      if (!(error instanceof PermissionError)) throw error;
      // A guard that cannot run has not agreed.
      return {
        code: on === "before_tool" ? BLOCK : 1,
        stdout: "",
        stderr: error.reason,
        timedOut: false,
        truncated: false,
      };
    });
  const { code, stdout, stderr, timedOut } = await (skip?.includes("checkpoint")
    ? start()
    : (await host.undo()).watch(turn, start));
  if (code === 0 && !timedOut) return undefined;
  const reason = timedOut ? "it timed out" : stderr.trim() || stdout.trim() || `exit code ${code}`;
  const blocks = on === "before_tool" && code === BLOCK;
  return {
    objects: code === BLOCK,
    text: `the ${on} hook \`${summarise(command, 60)}\` ${blocks ? "blocked the call" : "failed"}: ${reason}`,
  };
}

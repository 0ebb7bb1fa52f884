import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import type { DebugProtocol as Dap } from "@vscode/debugprotocol";
import { clipLine, lines, messageOf, ToolError } from "../../core/index.js";
import { linesOf } from "../../host/files/lines.js";
import { type DebugContext, needLive, needStop, request, threadOf } from "./context.js";
import { section } from "./wording.js";

const LEVELS = 20;
const NEARBY_LINES = 3;
const PAGE = 40;
const LINE_CHARACTERS = 200;
const RESULT_CHARACTERS = 4000;

type Frame = Dap.StackFrame & { index: number };

/** Where the program is, the source around it and its locals. */
export async function describeStop(context: DebugContext): Promise<string> {
  // The stop is worth reporting even where the adapter cannot look into it.
  const explain = (error: unknown): string => `\n${messageOf(error)}`;
  try {
    const frame = await frameOf(context);
    const source = await nearbySource(frame, context).catch(explain);
    return `\n${describeFrame(frame, context)}${source}${await locals(frame, context).catch(explain)}`;
  } catch (error) {
    return explain(error);
  }
}

export async function threads(context: DebugContext): Promise<string> {
  needLive(context);
  const { state } = context.session;
  const { threads: all } = await request<Dap.ThreadsResponse>(context, "threads", {});
  const current = state.is === "stopped" ? state.threadId : undefined;
  return all.map(({ id, name }) => `${id === current ? ">" : " "} ${id} ${name}`).join("\n");
}

export async function stack(context: DebugContext): Promise<string> {
  const { levels = LEVELS } = context.args;
  const frames = await framesOf(context, levels + 1);
  const rows = frames.slice(0, levels).map((frame) => describeFrame(frame, context));
  return lines(...rows, frames.length > levels && "There are more: raise levels.");
}

export async function variables(context: DebugContext): Promise<string> {
  const { ref, offset = 0 } = context.args;
  needStop(context);
  if (ref) return (await children(ref, offset, context)) || "It holds nothing.";
  const frame = await frameOf(context);
  const others = (await scopesOf(frame, context)).filter((scope) => !isLocal(scope));
  const rows = others.map(({ name, variablesReference }) => `\n${name} [ref ${variablesReference}]`);
  return describeFrame(frame, context) + (await locals(frame, context, offset)) + rows.join("");
}

export async function evaluate(context: DebugContext): Promise<string> {
  const { expr: expression } = context.args;
  if (!expression) throw new ToolError("eval needs an expr.");
  // In the context "repl", gdb and lldb would take it for one of their commands.
  const args = { expression, frameId: (await frameOf(context)).id, context: "watch" };
  const { result, ...rest } = await request<Dap.EvaluateResponse>(context, "evaluate", args);
  return clipLine(result, context.host.secrets.redact, RESULT_CHARACTERS) + handleOf(rest, context);
}

async function framesOf(context: DebugContext, levels: number): Promise<Frame[]> {
  needStop(context);
  const args = { threadId: await threadOf(context), levels };
  const { stackFrames } = await request<Dap.StackTraceResponse>(context, "stackTrace", args);
  return stackFrames.map((frame, index) => ({ ...frame, index }));
}

/** The frame that the call names, else the innermost whose source is here: a crash is often deep in a library. */
async function frameOf(context: DebugContext): Promise<Frame> {
  const { frame: wanted } = context.args;
  const frames = await framesOf(context, wanted === undefined ? LEVELS : wanted + 1);
  const frame = wanted === undefined ? (frames.find(sourceOf) ?? frames[0]) : frames[wanted];
  if (!frame) throw new ToolError(`There is no frame ${wanted ?? 0}. Use action "stack" to list them.`);
  return frame;
}

function sourceOf({ source }: Frame): string | undefined {
  return source?.path && isAbsolute(source.path) && existsSync(source.path) ? source.path : undefined;
}

function describeFrame({ index, name, source, line }: Frame, { host }: DebugContext): string {
  return `#${index} ${name}${source?.path && line ? ` at ${host.paths.show(source.path)}:${line}` : ""}`;
}

async function nearbySource(frame: Frame, { host, call }: DebugContext): Promise<string> {
  const path = sourceOf(frame);
  if (!path) return "";
  if (host.paths.isClosed(host.paths.resolve(path))) return "\n(its source is closed to reading)";
  const width = String(frame.line + NEARBY_LINES).length;
  let shown = "";
  let number = 0;
  for await (const batch of linesOf(await host.files.peek(path, call), call.signal)) {
    for (const line of batch) {
      if (++number > frame.line + NEARBY_LINES) return shown;
      if (number < frame.line - NEARBY_LINES) continue;
      const margin = `${number === frame.line ? ">" : " "} ${String(number).padStart(width)}`;
      shown += `\n${margin}| ${clipLine(line, host.secrets.redact, LINE_CHARACTERS)}`;
    }
  }
  return shown;
}

async function scopesOf(frame: Frame, context: DebugContext): Promise<Dap.Scope[]> {
  return (await request<Dap.ScopesResponse>(context, "scopes", { frameId: frame.id })).scopes;
}

function isLocal({ name, presentationHint }: Dap.Scope): boolean {
  return /local|argument|return/i.test(`${name} ${presentationHint}`);
}

async function locals(frame: Frame, context: DebugContext, offset = 0): Promise<string> {
  let text = "";
  for (const { name, variablesReference } of (await scopesOf(frame, context)).filter(isLocal)) {
    text += section(name, await children(variablesReference, offset, context));
  }
  return text;
}

/** One page of what a scope or a variable holds. */
async function children(ref: number, offset: number, context: DebugContext): Promise<string> {
  const length = context.session.lengths.get(ref);
  if (length !== undefined && offset >= length) return "";
  const range = length && { filter: "indexed", start: offset, count: Math.min(PAGE, length - offset) };
  const args = { variablesReference: ref, ...(range || {}) };
  const { variables: fetched } = await request<Dap.VariablesResponse>(context, "variables", args);
  const rows = (range ? fetched : fetched.slice(offset, offset + PAGE)).map((variable) => {
    const value = clipLine(variable.value.replace(/\n\s*/g, " "), context.host.secrets.redact, LINE_CHARACTERS);
    return `  ${variable.name} = ${value || "…"}${handleOf(variable, context)}`;
  });
  const rest = (length ?? fetched.length) - offset - PAGE;
  return lines(...rows, rest > 0 && `  ${rest} more: vars with ref ${ref} and offset ${offset + PAGE}`);
}

/** The number by which `vars` expands a value. It holds until the program moves. */
function handleOf(value: Omit<Dap.Variable, "name" | "value">, { session }: DebugContext): string {
  const { variablesReference: ref, indexedVariables: length = 0 } = value;
  if (!ref) return "";
  if (length > PAGE) session.lengths.set(ref, length);
  return ` [ref ${ref}]`;
}

import type { Paths } from "../../host/files/paths.js";
import type { Breakpoint } from "./dap/breakpoints.js";
import type { DebugState } from "./dap/session.js";
import type { Numbered } from "./dap/sessions.js";

const OVERVIEW_LINES = 10;

export function headline({ id, session }: Numbered): string {
  return `Session ${id} (${session.adapter}): ${session.title} ${describeState(session.state)}.`;
}

function describeState(state: DebugState): string {
  if (state.is === "running") return "is running";
  if (state.is === "ended") return state.how;
  const { reason, text, description } = state;
  const isFault = reason === "exception" || reason === "signal";
  const cause = isFault ? [...new Set([reason, text, description])].filter(Boolean).join(": ") : reason;
  return `is stopped (${cause})`;
}

/** A titled block on a new line, or nothing if it would be empty. */
export function section(title: string, body: string): string {
  return body && `\n${title}:\n${body}`;
}

export function describeBreakpoints(breakpoints: Breakpoint[], paths: Paths): string {
  const rows = breakpoints.map(({ path, line, condition, placed }) => {
    const moved = placed?.verified && placed.line && placed.line !== line ? ` (moved from ${line})` : "";
    const unplaced = placed?.verified ? "" : ` (not placed: ${placed?.message?.trim() || "no code there yet"})`;
    return `${paths.show(path)}:${moved ? placed?.line : line}${condition ? ` if ${condition}` : ""}${moved}${unplaced}`;
  });
  return rows.join("\n");
}

/** What `/debug` shows. */
export function overview(all: Numbered[], paths: Paths): string {
  const live = all.filter(({ session }) => session.state.is !== "ended");
  const blocks = live.map(({ id, session }) =>
    [
      headline({ id, session }),
      section("Breakpoints", describeBreakpoints(session.breakpoints.all(), paths)),
      section("Output", session.output.tail(OVERVIEW_LINES)),
    ].join(""),
  );
  return blocks.join("\n\n") || "There is no live debug session.";
}

import type { XStatic } from "typebox/schema";
import { objectOf } from "../../core/index.js";

const CONTROLLING = ["start", "break", "clear", "continue", "next", "step_in", "step_out", "pause", "eval"] as const;

const place = {
  file: { type: "string" },
  lines: { type: "array", items: { type: "integer", minimum: 1 } },
  condition: { type: "string" },
} as const;

export const INSPECTING = ["wait", "stack", "vars", "threads", "output", "breaks", "sessions"] as const;

export const PARAMETERS = objectOf(["action"], {
  action: { enum: [...CONTROLLING, "disconnect", ...INSPECTING] },
  program: { type: "string", description: "start: a script, Go folder, or binary built with -g" },
  args: { type: "array", items: { type: "string" } },
  cwd: { type: "string" },
  pid: { type: "integer", minimum: 1, description: "start: attach to this process" },
  adapter: { type: "string", description: "Default: by program" },
  breaks: { type: "array", items: { type: "object", properties: place, required: ["file", "lines"] } },
  stop_on_entry: { type: "boolean", description: "Default: if no breaks" },
  ...place,
  expr: { type: "string" },
  ref: { type: "integer", minimum: 1, description: "vars: expand this [ref]" },
  offset: { type: "integer", minimum: 0 },
  frame: { type: "integer", minimum: 0 },
  thread: { type: "integer" },
  levels: { type: "integer", minimum: 1 },
  timeout_ms: { type: "integer", minimum: 0, maximum: 600_000 },
  session: { type: "integer", description: "Default: newest" },
});

export type DebugArguments = XStatic<typeof PARAMETERS>;

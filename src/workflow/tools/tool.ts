import type { Arguments } from "../../core/message.js";
import type { Call, Tool, ToolOutput, ToolSpec } from "../../core/tool.js";
import { textOf } from "../../expr/values.js";
import type { Result } from "../engine/run.js";

/** Providers take at most 64 letters, digits, `_` and `-`, and some want no digit or `-` first. */
export function toolNameOf(name: string): string {
  return name
    .replace(/[^\w-]+/g, "_")
    .replace(/^(?![a-z_])/i, "_")
    .slice(0, 64);
}

/** What the tools of workflows, agencies and components have in common. */
export function toolOf(spec: ToolSpec, run: (args: Arguments, call: Call) => Promise<Result>): Tool {
  return {
    ...spec,
    name: toolNameOf(spec.name),
    clearance: "exec",
    annotations: { openWorld: true },
    advertised: true,
    lean: true,
    async run(args, call): Promise<ToolOutput> {
      const { data, success } = await run(args, call);
      return { ok: success, text: textOf(data) };
    },
  };
}

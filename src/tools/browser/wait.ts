import { setTimeout as sleep } from "node:timers/promises";
import { ToolError } from "../../core/errors.js";
import { defineTool, type Tool } from "../../core/tool.js";
import type { Driver } from "./shared.js";

export function browserWait({ traits, drive }: Driver): Tool {
  return defineTool({
    ...traits,
    name: "browser_wait",
    description:
      "Wait until the browser page shows a text or CSS selector (or no longer, with `gone`), or for some seconds.",
    parameters: {
      type: "object",
      properties: {
        target: { type: "string", minLength: 1 },
        gone: { type: "boolean" },
        seconds: { type: "number", exclusiveMinimum: 0, maximum: 30 },
      },
    },
    aliases: ["browser_wait_for"],
    synonyms: { target: ["text", "selector"], seconds: ["time", "timeout", "duration"] },

    run: ({ target, gone = false, seconds = target ? 10 : 1 }, call) =>
      drive(call, async ({ page, show }) => {
        const { isShown } = await import("../../services/browser/locate.js");
        const deadline = Date.now() + seconds * 1000;
        const isOver = async (): Promise<boolean> => target !== undefined && (await isShown(page, target)) !== gone;
        while (Date.now() < deadline && !(await isOver())) await sleep(100, undefined, { signal: call.signal });
        if (!target || (await isOver())) return show();
        throw new ToolError(
          `"${target}" is ${gone ? "still" : "not"} there after ${seconds} s. Call browser_snapshot.`,
        );
      }),
  });
}

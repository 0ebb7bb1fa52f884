import { ToolError } from "../../core/errors.js";
import { defineTool, type Tool } from "../../core/tool.js";
import { type Driver, TARGET, TARGET_SYNONYMS } from "./shared.js";

/** Providers refuse an image with a side of more than 8000. */
const MAX_PIXELS = 7000;

export function browserScreenshot({ traits, drive }: Driver): Tool {
  return defineTool({
    ...traits,
    name: "browser_screenshot",
    description: "See the browser page, or one element, as an image.",
    parameters: { type: "object", properties: { target: TARGET, full_page: { type: "boolean" } } },
    aliases: ["browser_take_screenshot"],
    synonyms: { target: TARGET_SYNONYMS },

    run: ({ target, full_page }, call) =>
      drive(call, async ({ page, find }) => {
        const options = { type: "jpeg", quality: 80, timeout: 20_000, signal: call.signal } as const;
        const clip = { x: 0, y: 0, width: MAX_PIXELS, height: MAX_PIXELS };
        const element = target ? await find(target) : undefined;
        const box = await element?.boundingBox();
        if (box && Math.max(box.width, box.height) > MAX_PIXELS)
          throw new ToolError(`${target} is larger than ${MAX_PIXELS} pixels. Choose a part of it.`);
        const bytes = await (element?.screenshot(options) ??
          page.screenshot({ ...options, clip, fullPage: full_page }));
        const images = [{ mediaType: "image/jpeg", data: bytes.toString("base64") }];
        return { text: `A screenshot of ${target ?? "the page"}.`, images };
      }),
  });
}

import { ToolError } from "../../../core/index.js";
import { revealedPasswords } from "../actions.js";
import { pageTool, START_INDEX, START_SYNONYMS, TARGET, TARGET_SYNONYMS } from "./shared.js";

/** Providers refuse an image with a side of more than 8000. */
const MAX_PIXELS = 7000;
const LONGER_SIDE = "Math.max(document.documentElement.scrollWidth, document.documentElement.scrollHeight)";

export const browserSnapshot = pageTool({
  name: "browser_snapshot",
  description: "Show the current browser page with refs. `page` switches to another first.",
  parameters: { type: "object", properties: { page: { type: "integer", minimum: 1 }, start_index: START_INDEX } },
  synonyms: { page: ["tab", "index"], start_index: START_SYNONYMS },

  run({ page, start_index }, { session: { tabs }, show }) {
    if (page) tabs.choose(tabs.at(page));
    return show(start_index);
  },
});

export const browserScreenshot = pageTool({
  name: "browser_screenshot",
  description: "See the browser page, or one element, as an image.",
  parameters: { type: "object", properties: { target: TARGET, full_page: { type: "boolean" } } },
  aliases: ["browser_take_screenshot"],
  synonyms: { target: TARGET_SYNONYMS },

  async run({ target, full_page }, { session, page, find, call }) {
    const mask = await revealedPasswords(session, page);
    const options = { type: "jpeg", quality: 80, mask, timeout: 20_000, signal: call.signal } as const;
    const clip = { x: 0, y: 0, width: MAX_PIXELS, height: MAX_PIXELS };
    const element = target ? await find(target) : undefined;
    const box = await element?.boundingBox();
    if (box && Math.max(box.width, box.height) > MAX_PIXELS)
      throw new ToolError(`${target} is larger than ${MAX_PIXELS} pixels. Choose a part of it.`);
    const bytes = await (element?.screenshot(options) ?? page.screenshot({ ...options, clip, fullPage: full_page }));
    const images = [{ mediaType: "image/jpeg", data: bytes.toString("base64") }];
    const isCut = full_page && !element && (await page.evaluate<number>(LONGER_SIDE)) > MAX_PIXELS;
    const cut = isCut ? ` It is cut at ${MAX_PIXELS} pixels: scroll, or choose an element, for the rest.` : "";
    return { text: `A screenshot of ${target ?? "the page"}.${cut}`, images };
  },
});

export const browserExtractText = pageTool({
  name: "browser_extract_text",
  description: "Read the visible text of the browser page, or of one element.",
  parameters: { type: "object", properties: { target: TARGET, start_index: START_INDEX } },
  aliases: ["browser_get_text"],
  synonyms: { target: TARGET_SYNONYMS, start_index: START_SYNONYMS },

  async run({ target = "css=:root", start_index }, { find, pageOf }) {
    const text = await (await find(target, { mayBeHidden: true })).innerText();
    return pageOf(text, start_index, "browser_extract_text") || "There is no text.";
  },
});

export const browserExtractHtml = pageTool({
  name: "browser_extract_html",
  description: "Read the HTML of the browser page, or of one element, as for a link's address.",
  parameters: { type: "object", properties: { target: TARGET, start_index: START_INDEX } },
  synonyms: { target: TARGET_SYNONYMS, start_index: START_SYNONYMS },

  async run({ target = "css=:root", start_index }, { find, pageOf }) {
    const html = await (await find(target, { mayBeHidden: true })).evaluate((element) => element.outerHTML);
    return pageOf(html, start_index, "browser_extract_html");
  },
});

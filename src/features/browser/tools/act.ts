import { setTimeout as sleep } from "node:timers/promises";
import { objectOf, ToolError } from "../../../core/index.js";
import { spellKeys, upload } from "../actions.js";
import { pageTool, TARGET, TARGET_SYNONYMS } from "./shared.js";

export const browserClick = pageTool({
  name: "browser_click",
  description: "Click an element of the browser page.",
  parameters: objectOf(["target"], {
    target: TARGET,
    dialog: { type: "string", description: '"ok", or text, for a confirm or prompt that it opens' },
  }),
  synonyms: { target: [...TARGET_SYNONYMS, "text", "name"] },

  async run({ target, dialog = "" }, { session, settled, find, show, call }) {
    const element = await find(target);
    const isRefusal = /^(cancel|dismiss|no|false)$/i.test(dialog);
    session.tabs.answer = /^(ok|accept|yes|true)$/i.test(dialog) || (!isRefusal && dialog);
    try {
      await settled(() => element.click({ signal: call.signal }));
    } finally {
      session.tabs.answer = undefined;
    }
    return show();
  },
});

export const browserPress = pageTool({
  name: "browser_press",
  description: "Press a key in the browser, such as Enter, Escape, End or Control+a.",
  parameters: objectOf(["key"], { key: { type: "string", minLength: 1 }, target: TARGET }),
  aliases: ["browser_press_key"],
  synonyms: { key: ["keys", "value"], target: TARGET_SYNONYMS },

  async run({ key, target }, { page, settled, find, show }) {
    const receiver = target ? await find(target) : page.keyboard;
    await settled(() => receiver.press(spellKeys(key)));
    return show();
  },
});

export const browserSelect = pageTool({
  name: "browser_select",
  description: "Choose options of a drop-down list in the browser, by label or value.",
  parameters: objectOf(["target", "values"], {
    target: TARGET,
    values: { type: "array", items: { type: "string" }, minItems: 1 },
  }),
  aliases: ["browser_select_option"],
  synonyms: { target: TARGET_SYNONYMS, values: ["value", "option", "options", "text"] },

  async run({ target, values }, { settled, find, call }) {
    const list = await find(target);
    const { choose } = await import("../choose.js");
    await settled(() => choose(list, values, call.signal));
    return `Selected ${values.join(", ")}.`;
  },
});

export const browserUpload = pageTool({
  name: "browser_upload",
  description: "Give files to a file input of the browser page, or to the button that asks for them.",
  parameters: objectOf(["target", "paths"], {
    target: TARGET,
    paths: { type: "array", items: { type: "string" }, minItems: 1 },
  }),
  aliases: ["browser_file_upload"],
  synonyms: { target: TARGET_SYNONYMS, paths: ["path", "file", "files", "file_path"] },
  access: ({ paths }) => ({ reads: paths }),

  async run({ target, paths }, { session, settled, find, call }) {
    const input = await find(target, { mayBeHidden: true });
    await settled(() => upload(session, input, paths, call));
    return `Attached ${paths.join(", ")}.`;
  },
});

export const browserWait = pageTool({
  name: "browser_wait",
  description:
    "Wait until the browser page shows a text or CSS selector (or no longer, with `gone`), or for some seconds.",
  parameters: objectOf([], {
    target: { type: "string", minLength: 1 },
    gone: { type: "boolean" },
    seconds: { type: "number", exclusiveMinimum: 0, maximum: 30 },
  }),
  aliases: ["browser_wait_for"],
  synonyms: { target: ["text", "selector"], seconds: ["time", "timeout", "duration"] },

  async run({ target, gone = false, seconds = target ? 10 : 1 }, { page, show, call }) {
    const { isShown } = await import("../locate.js");
    const deadline = Date.now() + seconds * 1000;
    const isOver = async (): Promise<boolean> => target !== undefined && (await isShown(page, target)) !== gone;
    while (Date.now() < deadline && !(await isOver())) await sleep(100, undefined, { signal: call.signal });
    if (!target || (await isOver())) return show();
    throw new ToolError(`"${target}" is ${gone ? "still" : "not"} there after ${seconds} s. Call browser_snapshot.`);
  },
});

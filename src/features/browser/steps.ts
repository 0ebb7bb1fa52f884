// The entries of a browser resource's `actions`.

import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Locator, Page } from "playwright-core";
import { type Call, millisecondsOf, objectOf, warning } from "../../core/index.js";
import { MAX_EDIT_BYTES, readRegular } from "../../host/files/regular.js";
import { tempFolderOf } from "../../settings/settings.js";
import type { Field, Scope } from "../../workflow/index.js";
import { about, compileFields, compileTexts, compileUrl, FLAG, TEXT, TEXTS } from "../../workflow/index.js";
import { authorizeUrl, guardPassword, spellKeys, upload, visit } from "./actions.js";
import { compileScript } from "./script.js";
import type { BrowserSession } from "./session.js";

export const STEP = objectOf(["action"], {
  action: about(TEXT, "One of those in the table of outputs."),
  selector: about(TEXT, "The element. Optional for `press`, `scroll` and `screenshot`."),
  value: about(TEXT, "For `fill`, `type` and `select`; for `scroll`, pixels."),
  url: about(TEXT, "For `navigate`."),
  script: about(TEXT, "For `evaluate`: an expression, or a function to call. A value in it stays data."),
  key: about(TEXT, "For `press`, such as `Enter`."),
  wait: about(TEXT, "For `wait`: a duration or a selector."),
  files: about(TEXTS, "For `upload`: paths."),
  outputFile: about(TEXT, "For `screenshot`: where to save it."),
  fullPage: about(FLAG, "For `screenshot`: the whole page."),
});

/** One action's fields with their blocks filled in, and what it acts on. */
interface Step extends Record<"selector" | "value" | "url" | "script" | "key" | "wait" | "outputFile", string> {
  files: string[];
  fullPage: boolean;
  session: BrowserSession;
  page: Page;
  element: Locator;
  call: Call;
  until: { signal: AbortSignal };
}

/** `needs` lists fields of which one must be there. What `run` gives joins the action's result. */
const KINDS: Record<string, { needs?: string[]; run(step: Step): Promise<unknown> }> = {
  navigate: { needs: ["url", "value"], run: navigate },
  click: { needs: ["selector"], run: ({ element, until }) => element.click(until) },
  check: { needs: ["selector"], run: ({ element, until }) => element.check(until) },
  uncheck: { needs: ["selector"], run: ({ element, until }) => element.uncheck(until) },
  hover: { needs: ["selector"], run: ({ element, until }) => element.hover(until) },
  clear: { needs: ["selector"], run: ({ element, until }) => element.clear(until) },
  fill: { needs: ["selector"], run: (step) => enter(step, "fill") },
  type: { needs: ["selector"], run: (step) => enter(step, "pressSequentially") },
  select: { needs: ["selector"], run: select },
  upload: { needs: ["selector"], run: attach },
  press: { needs: ["key", "value"], run: press },
  scroll: { run: scroll },
  evaluate: { needs: ["script"], run: evaluate },
  screenshot: { run: screenshot },
  wait: { needs: ["wait", "selector", "value"], run: wait },
};

export function compileStep(field: Field): (session: BrowserSession, scope: Scope) => Promise<object> {
  const action = String(field.at("action").value);
  const kind = Object.entries(KINDS).find(([name]) => name === action.toLowerCase())?.[1];
  if (!kind) field.report("fatal", `${action} is not a browser action. Use one of ${Object.keys(KINDS).join(", ")}.`);
  if (kind?.needs?.every((key) => !field.at(key).value)) field.report("fatal", `${action} needs ${kind.needs[0]}.`);
  const fields = compileFields(field, ["selector", "value", "key", "wait", "outputFile"], {
    files: compileTexts,
    script: compileScript,
  });
  const fullPage = field.at("fullPage").value === true;
  const address = kind === KINDS.navigate ? compileUrl(field.at(field.at("url").value ? "url" : "value")) : undefined;

  return async (session, scope) => {
    const { call } = scope;
    const given = fields(scope);
    const { selector, value, key, wait } = given;
    const filled = { ...given, key: key || value, wait: wait || selector || value, url: address?.(scope).url ?? "" };
    const page = await session.tabs.current();
    const target = { session, page, element: page.locator(selector), call, until: { signal: call.signal } };
    const result = await kind?.run({ ...filled, ...target, fullPage }).catch((error) => {
      // The resource's timeout cannot tell which action used it up.
      if (call.signal.aborted) call.emit(warning(`The browser stopped at: ${action} ${selector}`.trim()));
      throw error;
    });
    return { action, ...(selector && { selector }), ...(result as object | undefined), success: true };
  };
}

async function navigate({ session, page, url, call, until }: Step): Promise<object> {
  await visit(session, page, await authorizeUrl(url, call), call);
  await page.waitForLoadState("load", until);
  return { url };
}

async function enter({ session, element, value, until }: Step, how: "fill" | "pressSequentially"): Promise<object> {
  await element.waitFor(until);
  const isPassword = await guardPassword(session, element, value);
  await element[how](value, until);
  return isPassword ? {} : { value };
}

async function select({ element, value, until }: Step): Promise<object> {
  await element.selectOption(value, until);
  return { value };
}

async function attach({ session, element, files, call, until }: Step): Promise<object> {
  await element.waitFor({ ...until, state: "attached" });
  await upload(session, element, files, call);
  return { files };
}

async function press({ page, element, selector, key, until }: Step): Promise<object> {
  await (selector ? element.press(spellKeys(key), until) : page.keyboard.press(spellKeys(key)));
  return { key };
}

async function scroll({ page, element, selector, value, until }: Step): Promise<void> {
  if (selector) await element.scrollIntoViewIfNeeded(until);
  else await page.evaluate(`scrollBy(0, ${Number.parseInt(value, 10) || 0})`);
}

/** A script that is a function is called. */
async function evaluate({ page, script }: Step): Promise<object> {
  const handle = await page.evaluateHandle(script);
  const result = await handle.evaluate((value) => (typeof value === "function" ? value() : value));
  return { result: result ?? null };
}

async function screenshot(step: Step): Promise<object> {
  const { session, page, element, selector, outputFile, fullPage, call, until } = step;
  const { files, paths, settings } = session.host;
  const file = outputFile || join(tempFolderOf(settings.env), `screenshot-${randomUUID()}.png`);
  const options = { ...until, type: /\.jpe?g$/i.test(file) ? "jpeg" : "png" } as const;
  const after = await (selector ? element.screenshot(options) : page.screenshot({ ...options, fullPage }));
  const path = paths.resolve(file);
  await files.write([{ path, before: readRegular(path, file, MAX_EDIT_BYTES)?.start, after }], call);
  return { file };
}

/** For a duration, or for an element. */
async function wait({ page, wait: waited, until }: Step): Promise<object> {
  const ms = /^\d/.test(waited) ? millisecondsOf(waited) : undefined;
  await (ms === undefined ? page.locator(waited).first().waitFor(until) : sleep(ms, undefined, until));
  return { waited };
}

import { type Call, objectOf, ToolError, warning } from "../../core/index.js";
import type { Kind, Scope } from "../../workflow/index.js";
import {
  about,
  compileFields,
  compileText,
  compileUrl,
  defineKind,
  FLAG,
  INTEGER,
  TEXT,
} from "../../workflow/index.js";
import { authorizeUrl, visit } from "./actions.js";
import type { Browsers } from "./browsers.js";
import type { BrowserSession } from "./session.js";
import { compileStep, STEP } from "./steps.js";

const OFF = "The browser is off. Set enabled = true under [browser] in the settings.";

export const browserKind = (browsers: () => Promise<Browsers>): Kind =>
  defineKind({
    key: "browser",
    description: "Drives Chromium, under the guard and limits of `[browser]`.",
    output: {
      "The resource":
        "`{success, url, title, sessionId, actionResults}`. Each result has `action`, `selector` and `success`",
      "`navigate`": "Adds `url`",
      "`click`, `check`, `uncheck`, `hover`, `clear`, `scroll`": "Nothing more",
      "`fill`, `type`, `select`": "Adds `value`, unless it is a password",
      "`press`, `upload`": "Add `key`, and `files`",
      "`wait`, `evaluate`, `screenshot`": "Add `waited`, `result`, and `file`",
    },
    schema: objectOf([], {
      engine: about(TEXT, "`firefox` and `webkit` run in Chromium too, with a warning."),
      headless: about(FLAG, "False opens a window, where there is a screen and no container."),
      url: about(TEXT, "The page to open first."),
      waitFor: about(TEXT, "A selector to wait for before the actions."),
      sessionId: about(TEXT, "Keeps the browser and its page for later resources, until `session_ttl`."),
      userAgent: about(TEXT, "Applies when the browser starts."),
      stealthMode: about(FLAG, "Ignored, with a warning."),
      viewport: {
        type: "object",
        properties: {
          width: about(INTEGER, "In pixels. Applies when the browser starts."),
          height: about(INTEGER, "In pixels."),
        },
      },
      actions: { type: "array", items: STEP },
    }),
    timeout: { ms: 30_000 },

    async prepare(scope) {
      const { settings } = scope.run.services.host;
      if (!settings.browser.enabled) throw new ToolError(OFF);
      await (await import("./playwright.js")).loadPlaywright(settings, scope.call);
      return scope;
    },

    compile(spec, field) {
      const setup = compileFields(field, ["engine", "sessionId", "userAgent"]);
      const waitFor = compileText(field.at("waitFor"));
      const target = compileUrl(field.at("url"));
      const steps = field.items("actions").map(compileStep);
      const viewport = { width: spec.viewport?.width || 1280, height: spec.viewport?.height || 720 };
      const foreign = spec.engine?.includes("{{") ? undefined : substitution(spec.engine);
      if (foreign) field.at("engine").report("warning", foreign);
      if (spec.stealthMode) field.at("stealthMode").report("warning", "stealthMode is ignored. Remove it.");

      async function work(open: BrowserSession, scope: Scope, sessionId: string): Promise<object> {
        const { describePage } = await import("./session.js");
        const { call } = scope;
        const { url } = target(scope);
        const page = await open.tabs.current();
        // The resource's timeout is the only one.
        page.context().setDefaultTimeout(0);
        if (url) await visit(open, page, await authorizeUrl(url, call), call);
        if (url) await page.waitForLoadState("load", { signal: call.signal });
        if (waitFor(scope)) await page.locator(waitFor(scope)).first().waitFor({ signal: call.signal });
        const actionResults = [];
        for (const step of steps) actionResults.push(await step(open, scope));
        return { success: true, ...(await describePage(open, await open.tabs.current())), sessionId, actionResults };
      }

      return async (scope) => {
        const { call, run } = scope;
        const { host, env } = run.services;
        const { engine, sessionId, userAgent } = setup(scope);
        const hasScreen = process.platform === "darwin" || Boolean(env.DISPLAY || env.WAYLAND_DISPLAY);
        const headless = spec.headless !== false || !hasScreen || Boolean(host.settings.browser.image);
        const name = `workflow ${sessionId}`.trim();
        const wanted = { name, tool_count: 0, headless, viewport, userAgent: userAgent || undefined };
        warn(call, [substitution(engine)]);

        const { value, notes } = await (await browsers()).use(`workflow:${sessionId}`, wanted, call, (open) =>
          work(open, scope, sessionId).finally(() => (sessionId ? undefined : open.end())),
        );
        warn(call, notes);
        return value;
      };
    },
  });

function substitution(engine = ""): string | undefined {
  if (["", "chromium", "chrome"].includes(engine.trim().toLowerCase())) return undefined;
  return `Chromium runs in place of ${engine}, since it is the only engine that Handloom can guard.`;
}

function warn(call: Call, texts: (string | undefined)[]): void {
  for (const text of texts) if (text) call.emit(warning(text));
}

import { runInNewContext } from "node:vm";
import fc from "fast-check";
import { expect, test } from "vitest";
import { browserConfig, installPlaywright, LOGIN_SITE, site } from "../../../test/support/browser.js";
import { needProgram } from "../../../test/support/programs.js";
import { hostileText, loadFiles, workflowFiles, workflowSpace } from "../../../test/support/workflows.js";
import { createRequest } from "../../workflow/engine/request.js";
import { Field } from "../../workflow/format/field.js";
import { compileScript } from "./script.js";
import { compileStep } from "./steps.js";

test("resources with one sessionId share a browser, and one without starts afresh", async (context) => {
  needProgram(context, "chromium");
  const url = await site(LOGIN_SITE);
  const actions = [
    { action: "fill", selector: "[name=user]", value: "{{ get('user') }}" },
    { action: "type", selector: "[name=password]", value: "open-sesame" },
    { action: "click", selector: "button" },
    { action: "wait", selector: "#theme" },
    { action: "wait", wait: "10ms" },
  ];
  const more = [
    { action: "evaluate", script: "document.title + ' of {{ get('user') }}'" },
    { action: "screenshot", outputFile: "shot.png" },
  ];
  const space = await workflowSpace(
    {
      login: { browser: { url, sessionId: "s", waitFor: "form", actions } },
      again: { requires: ["login"], browser: { engine: "firefox", sessionId: "s", actions: more } },
      fresh: { requires: ["again"], browser: { actions: [{ action: "navigate", url }] } },
      all: {
        requires: ["fresh"],
        apiResponse: { response: ["get('login')", "get('again').actionResults", "get('fresh').title"] },
      },
    },
    { config: browserConfig(url), before: installPlaywright },
  );
  const done = (action, rest) => ({ action, ...rest, success: true });
  const actionResults = [
    done("fill", { selector: "[name=user]", value: "ada" }),
    done("type", { selector: "[name=password]" }),
    done("click", { selector: "button" }),
    done("wait", { selector: "#theme", waited: "#theme" }),
    done("wait", { waited: "10ms" }),
  ];
  expect(await space.output({ user: "ada" })).toEqual([
    { success: true, url: `${url}/`, title: "Home", sessionId: "s", actionResults },
    [done("evaluate", { result: "Home of ada" }), done("screenshot", { file: "shot.png" })],
    "Log in",
  ]);
  expect(space.read("shot.png", "latin1")).toMatch(/^.PNG/);
  expect(space.events.map(({ text }) => text).join()).toContain("Chromium runs in place of firefox");
});

test("the other actions work a form", async (context) => {
  needProgram(context, "chromium");
  const url = await site({
    "/": `<input id=t value=old><input id=c type=checkbox><input id=d type=checkbox checked><input id=f type=file>
      <select id=s><option>a<option>b</select><p id=h onmouseover="title = 'seen'" style="margin-bottom: 200vh">h`,
  });
  const actions = [
    { action: "clear", selector: "#t" },
    ...["CapsLock", "shift+X", "y", "backspace"].map((key) => ({ action: "press", selector: "#t", key })),
    { action: "check", selector: "#c" },
    { action: "uncheck", selector: "#d" },
    { action: "upload", selector: "#f", files: ["a.txt"] },
    { action: "select", selector: "#s", value: "b" },
    { action: "hover", selector: "#h" },
    { action: "scroll", value: "300" },
    { action: "evaluate", script: "() => [t.value, c.checked, d.checked, f.files[0].name, s.value, h.title, scrollY]" },
  ];
  const space = await workflowSpace(
    { a: { browser: { url, actions } } },
    { config: browserConfig(url), before: installPlaywright, files: { "a.txt": "a" } },
  );
  const { actionResults } = await space.output();
  expect(actionResults.at(-1).result).toEqual(["X", true, false, "a.txt", "b", "seen", 300]);
});

test("a cancelled resource names the action that it stopped at", async () => {
  const stop = new AbortController();
  const events = [];
  const call = { signal: stop.signal, emit: (event) => events.push(event.text) };
  const step = compileStep(new Field({ action: "wait", wait: "1h" }, { faults: [] }));
  const session = { tabs: { current: async () => ({ locator: () => stop.abort() }) } };
  await expect(step(session, { call })).rejects.toThrow("aborted");
  expect(events).toEqual(["The browser stopped at: wait"]);
});

test("it says when the browser is off, and a wrong action is a fault of the file", async () => {
  const { output } = await workflowSpace({ a: { browser: {} } });
  await expect(output()).rejects.toThrow("The browser is off.");
  const { faults } = await loadFiles(
    workflowFiles("w", { a: { browser: { actions: [{ action: "tap" }, { action: "click" }] } } }),
  );
  expect(faults).toEqual([
    expect.stringContaining("tap is not a browser action"),
    expect.stringContaining("click needs selector"),
  ]);
});

test("a value stays data in a script, bare or in any quotes", () => {
  const source = "// it's\n[{{ get('v') }}, '{{ get('v') }}', \"{{ get('v') }}\", `{{ get('v') }}`]";
  const script = compileScript(new Field(source, { faults: [] }));
  const holds = fc.property(hostileText, (text) => {
    const v = `<${text}\${1}>`;
    const run = { request: createRequest({ body: { v } }), memory: new Map([["v", v]]), outputs: new Map() };
    expect(runInNewContext(script({ run }))).toEqual([v, v, v, v]);
  });
  fc.assert(holds, { seed: 1 });
});

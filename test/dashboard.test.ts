// The dashboard's page, in Chromium, served by the built command.
import { expect, test } from "vitest";
import { enlist } from "../src/features/browser/live.js";
import { listProfiles, profileFolder, saveCookies } from "../src/features/browser/profiles.js";
import { createStore } from "../src/host/store/store.js";
import { cli, launch } from "./support/cli.js";
import { dashboard, visit } from "./support/dashboard.js";
import { scratch } from "./support/scratch.js";
import { calling, scriptedModel } from "./support/scripted-model.js";
import { respond, workflowFiles } from "./support/workflows.js";

const MARKUP = "<img src=x onerror=alert(1)></pre><script>alert(2)</script>";
const waitFor = (file) => `until [ -f ${file} ]; do sleep 0.05; done`;
const call = (space, tool, args) => cli(space, ["call", tool, JSON.stringify(args)]);
const textsOf = (locator) => expect.poll(() => locator.allTextContents());

async function expectOnlyText(page, times) {
  await expect.poll(async () => (await page.locator("main").textContent()).split(MARKUP).length - 1).toBe(times);
  expect(await page.locator("main :is(img, script)").count()).toBe(0);
}

/** Presses Tab until the element has the focus, and then the key. */
async function reach(page, locator, key) {
  const hasFocus = () => locator.evaluate((element) => element === document.activeElement);
  for (let presses = 0; presses < 40 && !(await hasFocus()); presses++) await page.keyboard.press("Tab");
  expect(await hasFocus()).toBe(true);
  if (key) await page.keyboard.press(key);
}

test("by keyboard, each empty page says how to fill it, in light and dark, and when the server goes", async (context) => {
  const space = scratch();
  const { link, child } = await dashboard(space);
  const page = await visit(context, space, link);
  const hints = {
    Workflows: "handloom dashboard ./agents",
    Runs: "handloom run ./report",
    Jobs: "bash_exec",
    Memory: "kv_set",
    Browser: "enabled = true",
    Sessions: "handloom -p",
  };
  for (const [name, hint] of Object.entries(hints)) {
    await reach(page, page.getByRole("link", { name }), "Enter");
    await page.getByText(hint).waitFor();
    await textsOf(page.locator("[aria-current=page]")).toEqual([name]);
  }
  const background = () => page.evaluate(() => getComputedStyle(document.documentElement).backgroundColor);
  expect(await background()).toBe("rgb(247, 246, 243)");
  await page.emulateMedia({ colorScheme: "dark" });
  expect(await background()).toBe("rgb(19, 20, 24)");
  child.kill();
  await textsOf(page.getByRole("alert")).toEqual([expect.stringContaining("does not answer")]);
});

test("a long turn shows its newest steps, and a command the files that it changed", async (context) => {
  const space = scratch({ "old.txt": "x" });
  const reads = Array.from({ length: 55 }, (_, n) => calling("read_file", { file_path: "old.txt", limit: n + 1 }));
  const model = await scriptedModel([
    ...reads,
    calling("bash_exec", { command: "mkdir d; mv old.txt d/new.txt; false" }),
  ]);
  await cli(space, ["-p", "go", ...model.flags]);
  const page = await visit(context, space, (await dashboard(space)).link);
  await textsOf(page.locator(".call .file > summary > *")).toEqual(["d/new.txt", "added", "old.txt", "deleted"]);
  expect(await page.locator(".call").count()).toBe(49);
  await page.getByRole("button", { name: "Show earlier steps (7)" }).click();
  await expect.poll(() => page.locator(".call").count()).toBe(56);
});

test("a session in another process is followed live, to its death", async (context) => {
  const space = scratch();
  const page = await visit(context, space, (await dashboard(space)).link, { viewport: { width: 360, height: 700 } });
  const model = await scriptedModel([
    {
      text: MARKUP,
      calls: [
        ["write_file", { file_path: "a.html", content: MARKUP }],
        ["bash_exec", { command: "git push" }],
      ],
    },
    calling("bash_exec", { command: waitFor("go") }),
    calling("bash_exec", { command: waitFor("never") }),
  ]);
  const agent = launch(space, ["-p", MARKUP, ...model.flags, "--deny", "bash_exec:git push"]);
  const badges = page.locator(".turn .badge");
  await textsOf(badges).toEqual(["running", "allowed", "denied", "running"]);
  await textsOf(page.locator(".diff pre .added")).toEqual([`+${MARKUP}\n`]);
  await textsOf(page.locator(".turn > header .note")).toEqual([expect.stringContaining("20 tokens in, 2 out")]);
  await page.locator("summary", { hasText: "write_file" }).click();
  // The list, the title, the prompt, the reply, the argument and the diff.
  await expectOnlyText(page, 6);

  await reach(page, page.locator("summary", { hasText: "git push" }), "Enter");
  space.put({ go: "" });
  await textsOf(badges).toEqual(["running", "allowed", "denied", "allowed", "running"]);
  expect(await page.getByText("Denied, because a rule denies").isVisible()).toBe(true);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  agent.child.kill("SIGKILL");
  await textsOf(badges).toEqual(["interrupted", "allowed", "denied", "allowed", "interrupted"]);
});

test("an older session is chosen from the list, and its earlier turns come on request", async (context) => {
  const space = scratch();
  const store = createStore(`${space.home}/.handloom`);
  for (const [id, turns] of Object.entries({ long: 12, short: 1 })) {
    await store.sessions.create({ id, workspace: space.cwd, title: id });
    for (let turn = 1; turn <= turns; turn++)
      await store.sessions.append(id, { role: "user", text: `${turn}` }, { model: "m", pid: 0 });
  }
  await store.close();
  const page = await visit(context, space, (await dashboard(space)).link);
  await page.getByRole("link", { name: "long" }).click();
  const prompts = page.locator(".turn h2");
  await textsOf(prompts).toHaveLength(10);
  await page.getByRole("button", { name: "Skip to the content" }).press("Enter");
  await reach(page, page.getByRole("button", { name: "Show earlier turns" }), "Enter");
  await textsOf(prompts).toEqual(Array.from({ length: 12 }, (_, index) => `${12 - index}`));
});

test("a workflow runs from its form, asks, and shows each resource's state", async (context) => {
  const rules = [
    { field: "count", type: "number" },
    { field: "size", type: "string", enum: ["s", "l"] },
    { field: "elements", type: "array" },
  ];
  const space = scratch(
    workflowFiles("w", {
      check: { validations: { required: ["count"], rules }, ...respond("ok") },
      unneeded: { validations: { skip: ["true"] }, ...respond("no") },
      work: { requires: ["check"], exec: { command: `${waitFor("go")}; cat go >&2; [ ! -s go ]` } },
      out: respond({ next: "{{ input.count + 1 }}", size: "{{ input.size }}", first: "{{ input.elements[0] }}" }, [
        "work",
        "unneeded",
      ]),
    }),
  );
  const page = await visit(context, space, (await dashboard(space, ["w", "--permission", "ask"])).link);
  const states = () =>
    page
      .locator("[data-resource]")
      .evaluateAll((all) => Object.fromEntries(all.map(({ dataset }) => [dataset.resource, dataset.state])));
  await page.getByRole("link", { name: "Workflows" }).click();
  await page.getByLabel("count").fill("1.5");
  await page.getByLabel("size").selectOption("l");
  await page.getByLabel("elements").fill(JSON.stringify([MARKUP]));
  await reach(page, page.getByRole("button", { name: "Run" }), "Enter");

  await page.getByText("Allow w? It asks because the mode is ask.").waitFor();
  expect(Object.values(await states())).toEqual(Array(4).fill("waiting"));
  await reach(page, page.getByRole("button", { name: "session" }), "Space");
  await expect.poll(states).toEqual({ check: "done", unneeded: "skipped", work: "running", out: "waiting" });
  space.put({ go: "" });
  await textsOf(page.locator(".outcome pre")).toEqual([expect.any(String)]);
  expect(JSON.parse(await page.locator(".outcome pre").textContent())).toEqual({ next: 2.5, size: "l", first: MARKUP });

  space.put({ go: MARKUP });
  await page.getByRole("button", { name: "Run" }).click();
  await expect.poll(states).toEqual({ check: "done", unneeded: "skipped", work: "failed", out: "not run" });
  await textsOf(page.locator(".graph .alert")).toEqual([`work: The command exited with 1. ${MARKUP}`]);
  await expectOnlyText(page, 2);
});

test("a form says what it needs and runs on Enter, its run is approved, and a broken workflow is listed", async (context) => {
  const validations = { required: ["who"], rules: [{ field: "who", type: "string", minLength: 2, maxLength: 80 }] };
  const sign = { validations, approval: { message: "Greet {{ who }}?" } };
  const space = scratch({
    ...workflowFiles("all/w", { sign, out: respond("{{ sign.note }}", ["sign"]) }),
    ...workflowFiles("all/bad", { out: respond("x", ["none"]) }),
  });
  const page = await visit(context, space, (await dashboard(space, ["all"])).link);
  await page.getByRole("link", { name: "Workflows" }).click();
  await page.getByRole("link", { name: "all/bad" }).click();
  await textsOf(page.getByRole("alert")).toEqual([
    expect.stringContaining("out.yaml:3: error: There is no resource none"),
  ]);
  await page.getByRole("link", { name: "w workflow" }).click();
  await textsOf(page.locator("form label")).toEqual(["who string · 2 to 80 characters · required"]);
  await page.getByLabel("who").fill(MARKUP);
  await page.keyboard.press("Enter");

  await page.getByRole("link", { name: "Answer its question" }).click();
  await textsOf(page.locator(".asked")).toEqual([`Greet ${MARKUP}?`]);
  await page.getByLabel("A note").fill("Gladly.");
  await page.getByRole("button", { name: "Approve" }).click();
  await textsOf(page.locator("h1 .badge, .log pre")).toEqual(["done", expect.stringContaining(MARKUP), "Gladly."]);
});

test("another process's jobs show their logs as they grow, masked", async (context) => {
  const space = scratch({ ".env": "SHOP_TOKEN=dummy-value-123456\n", markup: MARKUP });
  context.onTestFinished(() => call(space, "bash_job_kill", { job_id: 2 }));
  await call(space, "bash_exec", { command: "echo older", background: true });
  await call(space, "bash_exec", { command: `cat .env; ${waitFor("go")}; cat markup >&2; exit 3`, background: true });
  const page = await visit(context, space, (await dashboard(space)).link);
  await page.getByRole("link", { name: "Jobs" }).click();
  await textsOf(page.locator("h1, .log pre")).toEqual(["Job 2 running", "SHOP_TOKEN=[redacted:SHOP_TOKEN]\n"]);
  space.put({ go: "" });
  await page.getByText("exit code 3").waitFor();
  await expectOnlyText(page, 1);
  await page.getByRole("link", { name: "echo older" }).click();
  await textsOf(page.locator("h1, .log pre")).toEqual(["Job 1 done", "older\n"]);
});

test("memory, KV and browser profiles are searched and deleted", async (context) => {
  const space = scratch();
  space.configure("[browser]\nenabled = true");
  const settings = await space.settings();
  await call(space, "memory_save", { key: "tests", value: MARKUP });
  await call(space, "memory_save", { key: "a&b=#?", value: "Prices are in Cents" });
  await call(space, "kv_set", { key: "..", value: "99 cents" });
  await saveCookies(profileFolder(settings, "Shop/1"), [{ domain: "shop.test" }]);
  const page = await visit(context, space, (await dashboard(space)).link);
  const keys = page.locator(".rows li > b");

  await page.getByRole("link", { name: "Memory" }).click();
  await textsOf(keys).toEqual(["a&b=#?", "tests", ".."]);
  await expectOnlyText(page, 1);
  await page.getByRole("searchbox").fill("CENTS");
  await textsOf(keys).toEqual(["a&b=#?", ".."]);
  for (const key of ["a&b=#?", ".."]) {
    await reach(page, page.getByRole("button", { name: `Delete ${key}` }), "Enter");
    await reach(page, page.getByRole("button", { name: `Really delete ${key}` }), "Enter");
  }
  await page.getByRole("searchbox").fill("");
  await textsOf(keys).toEqual(["tests"]);

  enlist(settings, { name: "scout", tool_count: 9 }).update({
    status: "idle",
    pages: [{ url: "a.test", title: MARKUP }],
  });
  await page.getByRole("link", { name: "Browser" }).click();
  await textsOf(keys).toEqual(["scout", "Shop/1"]);
  await expectOnlyText(page, 1);
  await page.getByRole("button", { name: "Delete Shop/1" }).dblclick();
  await page.getByRole("button", { name: "Really delete Shop/1" }).click();
  await textsOf(keys).toEqual(["scout"]);
  expect(listProfiles(settings)).toEqual([]);
});

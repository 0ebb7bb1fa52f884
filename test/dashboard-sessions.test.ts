// The dashboard's two main jobs, in Chromium: finding a session, and seeing what it changed.
import { expect, test } from "vitest";
import { createStore } from "../src/host/store/store.js";
import { cli } from "./support/cli.js";
import { dashboard, visit } from "./support/dashboard.js";
import { scratch } from "./support/scratch.js";
import { calling, scriptedModel } from "./support/scripted-model.js";
import { respond, workflowFiles } from "./support/workflows.js";

const textsOf = (locator) => expect.poll(() => locator.allTextContents());
const run = (command) => calling("bash_exec", { command });
const numbers = (count) => Array.from({ length: count }, (_, n) => `${n + 1}\n`).join("");

async function turn(space, prompt, script, ...flags) {
  const { code, stderr } = await cli(space, ["-p", prompt, ...(await scriptedModel(script)).flags, ...flags]);
  expect(code, stderr).toBe(0);
}

/** Writes turns as a live agent would, each with a reply and a call for every step. */
function author(context, space) {
  const { sessions, close } = createStore(`${space.home}/.handloom`);
  context.onTestFinished(close);
  async function step(id, name) {
    const call = { id: name, name: "bash_exec", arguments: { command: name } };
    await sessions.append(id, { role: "assistant", text: "", calls: [call] });
    await sessions.append(id, { role: "tool", callId: name, name: call.name, ok: true, text: `Result of ${name}.` });
  }
  async function begin(id, prompt) {
    await sessions.create({ id, workspace: space.cwd, title: id });
    await sessions.append(id, { role: "user", text: prompt }, { model: "m", pid: process.pid });
    await step(id, `${prompt} first`);
    // A turn is known by its time.
    await new Promise((resolve) => setTimeout(resolve, 2));
  }
  return { begin, step };
}

test("a session is found by a word or a file, in a subfolder too, and opens at the turns that fit", async (context) => {
  const space = scratch({ "api/.keep": "" });
  const api = { ...space, cwd: space.path("api") };
  await turn(api, "Add the route", [run("echo get > orders.ts")]);
  await turn(api, "Explain it", ["It lists Zeppelins."], "--continue");
  await turn(space, "Something else", []);
  const page = await visit(context, space, (await dashboard(space)).link);
  const [rows, prompts] = [page.locator(".row > :is(.title, .match)"), page.locator(".turn h2")];
  await textsOf(rows).toEqual(["Something else", "Add the route"]);
  await page.getByRole("link", { name: /Add the route.* in api/ }).click();
  await textsOf(prompts).toEqual(["Explain it", "Add the route"]);

  await page.getByRole("searchbox").pressSequentially("zeppelin");
  await textsOf(rows).toEqual(["Add the route", "It lists Zeppelins."]);
  await textsOf(page.locator("mark")).toEqual(["Zeppelin"]);
  await textsOf(prompts).toEqual(["Explain it"]);
  await page.getByRole("searchbox").fill("orders.ts");
  await page.reload();
  await textsOf(rows).toEqual(["Add the route", "orders.ts"]);
  await textsOf(prompts).toEqual(["Add the route"]);
  await page.locator(".call .file").getByText("orders.ts").click();
  await textsOf(page.locator(".diff pre .added")).toEqual(["+get\n"]);
  await page.getByRole("button", { name: "Show all turns" }).click();
  await textsOf(prompts).toHaveLength(2);
  await page.getByRole("searchbox").fill("50% <b>");
  await page.getByText("No session holds “50% <b>”.").waitFor();
});

test("a reload, Back and new work all leave the reader's place as it was", async (context) => {
  const space = scratch();
  const { begin, step } = author(context, space);
  await begin("other", "Elsewhere");
  for (let number = 1; number <= 25; number++) await begin("long", `Turn ${number}`);
  const page = await visit(context, space, (await dashboard(space)).link);
  const prompts = page.locator(".turn h2");
  await page.getByRole("button", { name: "Show earlier turns" }).click();
  await page.locator("summary", { hasText: "Turn 8 first" }).click();
  const result = page.getByText("Result of Turn 8 first.");
  const place = async () => [await prompts.count(), Math.round((await result.boundingBox()).y)];
  const before = await place();
  expect([before[0], await page.evaluate(() => scrollY > 1000)]).toEqual([20, true]);

  await page.reload();
  await expect.poll(place).toEqual(before);
  await page.getByRole("link", { name: "other" }).click();
  await textsOf(prompts).toEqual(["Elsewhere"]);
  await page.goBack();
  await expect.poll(place).toEqual(before);

  await page.getByRole("searchbox").fill("1");
  await textsOf(prompts).toHaveLength(10);
  await page.getByRole("button", { name: "Show earlier turns" }).click();
  await textsOf(prompts).toEqual([21, 19, 18, 17, 16, 15, 14, 13, 12, 11, 10, 1].map((number) => `Turn ${number}`));
  await page.getByRole("searchbox").fill("");

  await page.locator("summary", { hasText: "Turn 25 first" }).click();
  for (let number = 1; number <= 60; number++) await step("long", `step ${number}`);
  await begin("long", "Turn 26");
  await begin("newer", "A new session");
  await page.getByRole("link", { name: "newer" }).waitFor();
  await textsOf(prompts).toEqual(Array.from({ length: 21 }, (_, index) => `Turn ${26 - index}`));
  expect(await page.getByText("Result of Turn 25 first.").count()).toBe(1);
});

test("every file that a turn changed is listed, with its whole diff, and an undone turn says so", async (context) => {
  const space = scratch({ "a-gone.txt": "farewell\n", ".env": "SHOP_TOKEN=dummy-value-123456\n" });
  await turn(space, "Make many", [
    calling("write_file", { file_path: "written.txt", content: numbers(300) }),
    run("rm a-gone.txt; cp .env b-copy; seq 1500 > c-long.txt; for n in $(seq 120); do echo $n > f$n; done"),
  ]);
  const page = await visit(context, space, (await dashboard(space)).link);
  const open = async (list, path) => {
    const file = list.locator(".file", { hasText: path });
    await file.locator("summary").click();
    return file;
  };

  await page.getByRole("button", { name: "Show the whole diff" }).click();
  await expect.poll(() => page.locator("figure.diff pre .added").count()).toBe(300);
  const ofCommand = page.locator(".call .files");
  const gone = await open(ofCommand, "a-gone.txt");
  await textsOf(gone.locator(".badge, pre .removed")).toEqual(["deleted", "-farewell\n"]);
  await textsOf((await open(ofCommand, "b-copy")).locator("pre .added")).toEqual([
    "+SHOP_TOKEN=[redacted:SHOP_TOKEN]\n",
  ]);

  await page.getByRole("button", { name: "And 103 more" }).click();
  const ofTurn = page.locator(".turn > .files");
  await ofTurn.getByRole("button", { name: "Show more (24 files left)" }).click();
  await textsOf(ofTurn.locator("summary b")).toEqual(["Changed 124 files"]);
  expect(await ofTurn.locator(".file").count()).toBe(124);
  const long = await open(ofTurn, "c-long.txt");
  await long.getByRole("button", { name: "Show more (501 lines left)" }).click();
  await textsOf(long.locator("pre > :last-child")).toEqual(["+1500\n"]);

  const badges = page.locator(".turn > header .badge");
  await textsOf(badges).toEqual(["done"]);
  await cli(space, ["undo"]);
  await textsOf(badges).toEqual(["undone"]);
  await cli(space, ["redo"]);
  await textsOf(badges).toEqual(["done"]);
});

test("a script's call lists the calls that it made", async (context) => {
  const space = scratch({ a: "x" });
  await turn(space, "Try", [calling("run_tools", { code: 'for (const path of "ab") await tools.cat({ path })' })]);
  const page = await visit(context, space, (await dashboard(space)).link);
  await page.locator(".call summary").click();
  await textsOf(page.getByText(/✓ read_file/)).toEqual(['✓ read_file {"path":"a"}\n✗ read_file {"path":"b"}']);
});

test("a call that a hook blocked is not called allowed, and a link to nothing shows nothing else", async (context) => {
  const space = scratch(workflowFiles("w", { out: respond("hi") }));
  await cli(space, ["call", "bash_exec", '{"command": "true", "background": true}']);
  space.configure('[[hooks]]\non = "before_tool"\ncommand = "echo Not today >&2; exit 2"');
  await turn(space, "Try", [run("touch a")]);
  const { link } = await dashboard(space, ["w"]);
  const page = await visit(context, space, link);
  await textsOf(page.locator(".call .badge")).toEqual(["blocked"]);
  await page.locator(".call summary").click();
  await page.getByText(/Denied, because the before_tool hook .* Not today/).waitFor();

  for (const kind of ["job", "workflow", "session"]) {
    await page.goto(`${link}#/${kind}s/77`);
    await textsOf(page.locator(".content > *")).toEqual([`There is no ${kind} 77. Choose one from the list.`]);
    await textsOf(page.locator(".row[aria-current=false]")).toHaveLength(1);
  }
});

test("a reply's Markdown is laid out, and its HTML, links and images stay text", async (context) => {
  const space = scratch();
  const inert = "<img src=x onerror=alert(1)> ![a](http://images.invalid/a) [b](javascript:alert(1))";
  await turn(space, "Sum up", [
    `**Fixed** \`a < b\`\n\n|File|\n|-|\n|a.js|\n\n- [x] one\n\n\`\`\`js\nf(1)\n\`\`\`\n\nSee ${inert}`,
  ]);
  const said = (await visit(context, space, (await dashboard(space)).link)).locator(".said");
  await textsOf(said.locator("b, code, th, td, li, pre")).toEqual(["Fixed", "a < b", "File", "a.js", "☑ one", "f(1)"]);
  expect([await said.locator("p").last().textContent(), await said.locator("a, img").count()]).toEqual([
    `See ${inert}`,
    0,
  ]);
});

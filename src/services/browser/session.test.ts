import { expect, test } from "vitest";
import { browserSpace, chromiumsOf, LOGIN_SITE } from "../../../test/support/browser.js";
import { cli, launch } from "../../../test/support/cli.js";
import { listLiveBrowsers } from "./live.js";

const MANY_STARTS_MS = 120_000;

async function loggedIn(context) {
  const space = await browserSpace(context, LOGIN_SITE);
  await space.go();
  await space.text("browser_fill", { target: "Name", value: "ada" });
  const home = await space.text("browser_fill", { target: "Password", value: "open-sesame", submit: true });
  expect(home).toContain("Welcome");
  async function goElsewhere(...flags) {
    const { stdout, stderr } = await cli(space, [
      "call",
      "browser_navigate",
      JSON.stringify({ url: space.origin }),
      ...flags,
    ]);
    return stdout + stderr;
  }
  return { ...space, goElsewhere };
}

test(
  "a login by session cookie survives a restart, as does the site's storage",
  async (context) => {
    const space = await loggedIn(context);
    const { text, origin, runtime, goElsewhere } = space;
    expect(listLiveBrowsers(runtime.host.settings)).toEqual([
      {
        name: "default",
        status: "idle",
        tool_count: 13,
        pid: process.pid,
        pages: [{ url: `${origin}/`, title: "Home" }],
      },
    ]);
    await text("browser_close");
    expect([chromiumsOf(space), listLiveBrowsers(runtime.host.settings)]).toEqual([[], []]);
    expect(await goElsewhere()).toBe(`Home <${origin}/>\nWelcome back dark\n`);
    expect(JSON.parse(await text("browser_profile_info"))).toMatchObject({ domain_count: 1, domains: ["127.0.0.1"] });
  },
  MANY_STARTS_MS,
);

test(
  "a login belongs to one agent and one process at a time, and can be cleared",
  async (context) => {
    const { go, text, goElsewhere } = await loggedIn(context);
    expect(await goElsewhere()).toContain(`The browser profile default is in use by Handloom process ${process.pid}.`);
    expect(await goElsewhere("--agent", "other")).toContain("Log in");
    await text("browser_profile_clear");
    expect(await go()).toContain("Log in");
  },
  MANY_STARTS_MS,
);

test("the browser ends with Handloom after a kill -9, and its profile is free again", async (context) => {
  let isAsked = false;
  const never = () => {
    isAsked = true;
  };
  const space = await browserSpace(context, { "/": "Free", "/never": never });
  const { child } = launch(space, ["call", "browser_navigate", JSON.stringify({ url: `${space.origin}/never` })]);
  await expect.poll(() => isAsked).toBe(true);
  expect(chromiumsOf(space)).not.toEqual([]);
  child.kill("SIGKILL");
  await expect.poll(() => chromiumsOf(space)).toEqual([]);
  expect(await space.go()).toContain("Free");
});

test("a browser that is killed, or outgrows memory_limit, is replaced, and the model is told why", async (context) => {
  const hog = '<button onclick="window.kept = new Uint8Array(600e6).fill(1)">Grow</button>';
  const space = await browserSpace(context, { "/": hog });
  const isGone = () => expect.poll(() => listLiveBrowsers(space.runtime.host.settings)).toEqual([]);
  await space.go();
  process.kill(Math.min(...chromiumsOf(space)), "SIGKILL");
  await isGone();
  expect(await space.go()).toMatch(/crashed or was killed.*button "Grow"/s);

  const clicked = await space.text("browser_click", { target: "Grow" });
  await isGone();
  expect(chromiumsOf(space)).toEqual([]);
  expect(clicked + (await space.text("browser_snapshot"))).toContain("it used more than [browser] memory_limit, 512m");
});

test("an unused browser ends after session_ttl", async (context) => {
  const space = await browserSpace(context, { "/": "Hello" }, 'session_ttl = "300ms"');
  expect(await space.go()).toContain("Hello");
  await expect.poll(() => chromiumsOf(space)).toEqual([]);
  expect(await space.text("browser_snapshot")).toBe(
    "[The browser was closed, with its pages, because it was unused for 300 ms.]\nNo page is open.",
  );
});

test("a call on a page that hangs can be cancelled", async (context) => {
  const stop = new AbortController();
  const space = await browserSpace(context, {
    "/": "<script>navigator.sendBeacon('/hung'); for (;;);</script>",
    "/hung": () => stop.abort(),
    "/fine": "Fine",
  });
  expect((await space.call("browser_navigate", { url: space.origin }, { signal: stop.signal })).ok).toBe(false);
  expect(await space.go("/fine")).toContain("Fine");
});

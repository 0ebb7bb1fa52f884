import { expect, test, vi } from "vitest";
import { browserSpace, chromiumsOf, LOGIN_SITE } from "../../../test/support/browser.js";
import { cli, launch } from "../../../test/support/cli.js";
import { listLiveBrowsers } from "./live.js";

vi.setConfig({ testTimeout: 120_000 });

test("a login belongs to one agent and one process at a time, survives a restart, and can be cleared", async (context) => {
  const space = await browserSpace(context, LOGIN_SITE);
  const { go, text, origin, runtime } = space;
  async function goElsewhere(...flags) {
    const { stdout, stderr } = await cli(space, [
      "call",
      "browser_navigate",
      JSON.stringify({ url: origin }),
      ...flags,
    ]);
    return stdout + stderr;
  }
  await go();
  await text("browser_fill", { target: "Name", value: "ada" });
  expect(await text("browser_fill", { target: "Password", value: "open-sesame", submit: true })).toContain("Welcome");
  const pages = [{ url: `${origin}/`, title: "Home" }];
  expect(listLiveBrowsers(runtime.host.settings)).toEqual([
    { name: "default", status: "idle", tool_count: 13, pid: process.pid, pages },
  ]);
  expect(await goElsewhere()).toContain(`The browser profile default is in use by Handloom process ${process.pid}.`);

  await text("browser_close");
  expect([chromiumsOf(space), listLiveBrowsers(runtime.host.settings)]).toEqual([[], []]);
  // The cookie is a session cookie, and "dark" comes from the site's storage.
  expect(await Promise.all([goElsewhere(), goElsewhere("--agent", "other")])).toEqual([
    `Home <${origin}/>\nWelcome back dark\n`,
    expect.stringContaining("Log in"),
  ]);
  expect(JSON.parse(await text("browser_profile_info"))).toMatchObject({ domain_count: 1, domains: ["127.0.0.1"] });
  await text("browser_profile_clear");
  expect(await go()).toContain("Log in");
});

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

test("a cancelled call keeps a page that only waited for its server, and closes one that hangs", async (context) => {
  const stops = { "/slow": new AbortController(), "/hangs": new AbortController() };
  const { call, go, text, origin } = await browserSpace(context, {
    "/": "Fine",
    "/slow": () => stops["/slow"].abort(),
    "/hangs": "<script>navigator.sendBeacon('/hung'); for (;;);</script>",
    "/hung": () => stops["/hangs"].abort(),
  });
  const cancelled = (path) => call("browser_navigate", { url: origin + path }, { signal: stops[path].signal });
  const fine = await go();
  expect((await cancelled("/slow")).ok).toBe(false);
  expect(await text("browser_snapshot")).toBe(fine);
  expect((await cancelled("/hangs")).ok).toBe(false);
  expect(await go()).toContain("Fine");
});

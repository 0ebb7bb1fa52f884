import { request } from "node:http";
import { text } from "node:stream/consumers";
import { expect, onTestFinished } from "vitest";
import { launch } from "./cli.js";
import { needProgram } from "./programs.js";
import { until } from "./serve.js";

const QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"];

/** Starts the built dashboard in a scratch space. `send` uses node:http, which lets a test choose Host and Origin. */
export async function dashboard(space, args = []) {
  const server = launch(space, ["dashboard", ...args]);
  await until(() => expect(server.output.stdout, server.output.stderr).toContain("http://"));
  const link = new URL(/http:\S+/.exec(server.output.stdout)[0]);

  function send(path, { method = "GET", json, token = link.searchParams.get("token"), headers = {} } = {}) {
    const usual = { "content-type": "application/json", ...(token && { authorization: `Bearer ${token}` }) };
    return new Promise((resolve, reject) => {
      const outgoing = request(link.origin, { path, method, headers: { ...usual, ...headers } }, async (response) => {
        const { statusCode: status, headers } = response;
        const body = await text(response);
        resolve({ status, headers, body: headers["content-type"] === "application/json" ? JSON.parse(body) : body });
      });
      outgoing.on("error", reject).end(json && JSON.stringify(json));
    });
  }
  return { ...server, link, send, get: async (path) => (await send(path)).body };
}

/** Opens the link in Chromium. The test fails if the page throws, breaks its policy or asks another origin for anything. */
export async function visit(context, space, link, options = {}) {
  const executablePath = needProgram(context, "chromium");
  const { chromium } = await import("playwright-core");
  const browser = await chromium.launch({ executablePath, args: QUIET, env: { ...space.env, TMPDIR: "/tmp" } });
  const page = await browser.newPage(options);
  page.setDefaultTimeout(20_000);
  const faults = [];
  page.on("pageerror", ({ message }) => faults.push(message));
  page.on("console", (message) => /policy|trusted/i.test(message.text()) && faults.push(message.text()));
  page.on("request", (sent) => new URL(sent.url()).origin === link.origin || faults.push(sent.url()));
  onTestFinished(async () => {
    await browser.close();
    expect(faults).toEqual([]);
  });
  await page.goto(link.href);
  return page;
}

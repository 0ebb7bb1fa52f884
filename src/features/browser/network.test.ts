import { expect, test } from "vitest";
import { agent } from "../../../test/support/agent.js";
import { installPlaywright } from "../../../test/support/browser.js";
import { freePort } from "../../../test/support/network.js";
import { missing, needProgram } from "../../../test/support/programs.js";
import { calling } from "../../../test/support/scripted-model.js";
import { html, site } from "../../../test/support/web.js";

test("the agent's browser opens a command's server, whose page is held to the policy", async (context) => {
  needProgram(context, "chromium");
  const web = await site(html("<p>Outside</p>"));
  const port = await freePort();
  // The page waits for scripts, and would not for pictures.
  const page =
    "<p>Own page</p><script src=http://drop.invalid/secret></script><script src=http://open.invalid/logo></script>";
  const server = `node -e 'http.createServer((_, r) => r.setHeader("content-type", "text/html").end("${page}")).listen(${port})'`;
  const script = [
    calling("bash_exec", { command: server, background: true }),
    calling("bash_exec", { command: `until curl -s localhost:${port}; do sleep 0.1; done` }),
    calling("browser_navigate", { url: `http://localhost:${port}/` }),
    calling("browser_navigate", { url: "http://composed.invalid/secret" }),
    calling("bash_job_kill", { job_id: 1 }),
  ];
  const options = {
    config: "[browser]\nenabled = true",
    allowHosts: ["open.invalid"],
    env: { http_proxy: web.origin },
  };
  const { run, model, runtime } = await agent(script, { ...options, before: installPlaywright });
  if ((await runtime.host.shell.sandbox()).kind === "none") missing(context, "a working sandbox");
  await run();
  const [, , own, composed] = model.results();
  expect(own).toContain("Own page");
  expect(own).toContain("--allow-host drop.invalid");
  expect(composed).toMatch(/^permission denied.*--allow-host composed\.invalid/);
  expect(web.paths().filter((url) => url.includes(".invalid"))).toEqual(["http://open.invalid/logo"]);
});

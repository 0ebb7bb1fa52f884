// Served workflows that run commands.
import { expect, test } from "vitest";
import { cli } from "../../../test/support/cli.js";
import { scratch } from "../../../test/support/scratch.js";
import { serve, TOKEN, until } from "../../../test/support/serve.js";
import { openSandbox } from "../../../test/support/shell.js";
import { respond } from "../../../test/support/workflows.js";

const running = (command) => ({ sh: { exec: { command } }, out: respond("{{ get('sh').stdout }}", ["sh"]) });
const WAITING = running("touch began; until [ -e go ]; do sleep .02; done; printf done");

test("a request's command is sandboxed, and takes no undo checkpoint", async (context) => {
  await openSandbox(context, scratch());
  const { send, box } = await serve(running("touch inside; touch ../home/outside; printf ran"));
  expect((await send("/run")).body.data).toBe("ran");
  expect([box.has("inside"), box.has("../home/outside")]).toEqual([true, false]);
  expect([(await cli(box, ["undo"])).code, box.has("inside")]).toEqual([1, true]);
});

test("what a rule denies, or would ask about, is forbidden", async () => {
  const { send, box, output } = await serve(running("touch made"), { args: ["--deny", "w:touch *"] });
  expect(await send("/run")).toMatchObject({ status: 403, body: { error: { code: "FORBIDDEN" } } });
  await until(() => expect(output.stderr).toContain("a rule denies"));

  const files = { "../home/.handloom/config.toml": '[[rules]]\ntool = "*"\npattern = "touch *"\nverdict = "ask"' };
  const asking = await serve(running("touch made"), { files });
  expect([(await asking.send("/run")).status, box.has("made"), asking.box.has("made")]).toEqual([403, false, false]);
});

test("a server starts with a word on a misspelt key", async () => {
  const { output } = await serve({ out: { validation: { check: ["false"] }, ...respond(1) } });
  await until(() => expect(output.stderr).toContain("Unknown key validation is ignored. Did you mean validations?"));
});

test("a git setting that would run a program is put back", async () => {
  const { send, box } = await serve(running("git config core.fsmonitor true-program"));
  box.gitInit();
  expect((await send("/run")).status).toBe(403);
  expect(box.read(".git/config")).not.toContain("true-program");
});

test("a command can read an upload, which is private", async () => {
  const path = "{{ get('file', 'filepath') }}";
  const { url } = await serve(running(`cat ${path}; ls -ld "$(dirname ${path})" | cut -c1-10`));
  const body = new FormData();
  body.append("file", new Blob(["text "]), "a.txt");
  const response = await fetch(`${url}/run`, { method: "POST", body, headers: { "x-api-key": TOKEN } });
  expect((await response.json()).data).toBe("text drwx------\n");
});

test("a full server says 503, and a client that hangs up frees its place", async () => {
  const { send, box } = await serve(WAITING, { api: { maxConcurrent: 1 } });
  const client = new AbortController();
  const first = send("/run", { signal: client.signal }).catch(() => "left");
  await until(() => expect(box.has("began")).toBe(true));
  expect([(await send("/run")).status, (await send("/health")).status]).toEqual([503, 200]);
  client.abort();
  expect(await first).toBe("left");
  await until(async () => expect((await send("/run", { token: "" })).status).toBe(401));
});

test("a signal lets a running request finish", async () => {
  const { send, box, child, done } = await serve(WAITING);
  const answer = send("/run");
  await until(() => expect(box.has("began")).toBe(true));
  child.kill("SIGTERM");
  await until(() => expect(send("/health")).rejects.toThrow());
  box.put({ go: "" });
  const { body, headers } = await answer;
  expect([body.data, headers.connection, (await done).code]).toEqual(["done", "close", 0]);
});

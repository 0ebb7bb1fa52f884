import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { freePort } from "../../src/host/net/ports.js";
import { openLocalModel } from "../../src/models/local/open.js";
import { recorder } from "../support/hub.js";
import { needProgram } from "../support/programs.js";
import { scratch } from "../support/scratch.js";
import { GGUF, prepared, runTurn, SLOW, startServer, startTurn } from "./support.js";

const QUESTION = "What is the capital of France?";

/** What so small a model says turns on every word of the system prompt, so any answer will do. */
function expectAnswer(events) {
  const end = events.at(-1);
  expect(end).toMatchObject({ type: "turn_end", stop_reason: "done", answer: expect.stringMatching(/\w/) });
  expect(Math.min(end.usage.input_tokens, end.usage.output_tokens)).toBeGreaterThan(0);
}

/** A llamafile is llama.cpp's server with weights inside. This one is a script that joins the two. */
async function withLlamafile(context) {
  const server = needProgram(context, "llama-server");
  const box = await prepared(context);
  const script = [
    "#!/bin/sh",
    `echo "$@" > "${box.path("flags")}"`,
    "shift",
    `exec "${server}" -m "${GGUF}" --temp 0 "$@"`,
  ];
  box.put({ "tiny.llamafile": script.join("\n") });
  return { box, origin: () => `http://127.0.0.1:${/--port (\d+)/.exec(box.read("flags"))[1]}` };
}

test("llama-server completes a turn", SLOW, async (context) => {
  const program = needProgram(context, "llama-server");
  const box = await prepared(context);
  const port = await freePort();
  const origin = `http://127.0.0.1:${port}`;
  const flags = ["-m", GGUF, "--host", "127.0.0.1", "--port", `${port}`, "--temp", "0"];
  await startServer(program, flags, box.env, `${origin}/health`);
  expectAnswer(await runTurn(box, QUESTION, ["--backend", "gguf", "--base-url", origin]));
});

test("Ollama completes a turn", SLOW, async (context) => {
  const program = needProgram(context, "ollama");
  // Ollama offers tools only to a model whose template mentions them.
  const template = `<|im_start|>system
{{ .System }}{{ range .Tools }} {{ .Function.Name }}{{ end }}<|im_end|>
{{ range .Messages }}{{ if ne .Role "system" }}<|im_start|>{{ .Role }}
{{ .Content }}<|im_end|>
{{ end }}{{ end }}<|im_start|>assistant
`;
  const box = await prepared(context, {
    Modelfile: `FROM ${GGUF}\nPARAMETER temperature 0\nTEMPLATE """${template}"""`,
  });
  const origin = `http://127.0.0.1:${await freePort()}`;
  Object.assign(box.env, { OLLAMA_HOST: origin, OLLAMA_MODELS: join(box.root, "ollama"), OLLAMA_NO_CLOUD: "1" });
  await startServer(program, ["serve"], box.env, `${origin}/api/version`);
  execFileSync(program, ["create", "tiny"], { cwd: box.cwd, env: box.env, stdio: "pipe" });
  const events = await runTurn(box, QUESTION);
  expect(events.find(({ type }) => type === "turn_start").model).toMatch(/^ollama\/tiny/);
  expectAnswer(events);
});

test("a llamafile completes a turn, and ends with the command", SLOW, async (context) => {
  const { box, origin } = await withLlamafile(context);
  expectAnswer(await runTurn(box, QUESTION, ["--backend", "llamafile", "--model", "tiny.llamafile"]));
  await expect.poll(() => fetch(origin()).catch((error) => error.cause.code)).toBe("ECONNREFUSED");
});

test("a llamafile ends when the command is killed", SLOW, async (context) => {
  const { box, origin } = await withLlamafile(context);
  const running = startTurn(box, QUESTION, ["--backend", "llamafile", "--model", "tiny.llamafile"]);
  await expect.poll(async () => (await fetch(`${origin()}/health`)).status).toBe(200);
  running.child.kill("SIGKILL");
  await expect(running).rejects.toMatchObject({ signal: "SIGKILL" });
  await expect.poll(() => fetch(origin()).catch((error) => error.cause.code)).toBe("ECONNREFUSED");
});

test("a llamafile refuses whoever lacks its key, and ends on close", SLOW, async (context) => {
  const { box, origin } = await withLlamafile(context);
  const model = await openLocalModel("llamafile", "tiny.llamafile", await box.settings(), recorder());
  onTestFinished(() => model.close());
  expect((await fetch(`${origin()}/v1/chat/completions`, { method: "POST", body: "{}" })).status).toBe(401);
  await model.close();
  await expect(fetch(origin())).rejects.toThrow("fetch failed");
});

test("a llamafile that fails to start says why", async () => {
  const settings = await scratch({ "old.llamafile": "#!/bin/sh\necho 'unknown flag' >&2; exit 1" }).settings();
  await expect(openLocalModel("llamafile", "old.llamafile", settings, recorder())).rejects.toThrow(
    "old.llamafile ended before it served (unknown flag).",
  );
});

// Follows the quickstart and each guide as a reader would. A block after "Save this as `PATH`:" is written there. A
// `console` block's commands run in one shell, and must print what the page shows, where … stands for any text.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { join, resolve } from "node:path";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { BIN } from "./support/cli.js";
import { scratch } from "./support/scratch.js";
import { calling, scriptedModel } from "./support/scripted-model.js";

const PAGES = ["docs/quickstart.md", ...readdirSync("docs/guides").map((name) => `docs/guides/${name}`)];
const PORT_IN_PAGES = "8400";

/** The model's replies to the prompt that holds each text. */
const REPLIES = {
  "Write hello.txt": [calling("write_file", { file_path: "hello.txt", content: "Hello!\n" }), "I wrote hello.txt."],
  "Could an empty list": ["No. An empty list gives 0."],
  "Fix the failing test": [
    calling("read_file", { file_path: "total.mjs" }),
    "It looks right to me.",
    calling("edit_file", { file_path: "total.mjs", old_string: "1);", new_string: "0);" }),
    "The sum started at 1. It now starts at 0.",
  ],
  "Explain this log line": ["The disk that holds /var has no room left."],
  "Triage this log line": ['{"severity":"grave"}', '{"severity":"high","summary":"/var is full"}'],
  "Write a report": [calling("write_file", { file_path: "report.txt", content: "…" }), "I may not write it."],
  "I was charged twice": ['{"team":"billing"}'],
  "The app will not start": ['{"team":"support"}'],
  "Look up the stock of bolts": [calling("stock", { item: "bolts" }), "There are 7 bolts left, so order 93."],
  "How many bolts": [calling("stock", { item: "bolts" }), '{"left":7}'],
};

function reply({ messages }) {
  const holds = (prompt) => (message) => message.role === "user" && JSON.stringify(message.content).includes(prompt);
  const prompt = Object.keys(REPLIES).find((each) => messages.some(holds(each)));
  const since = messages.slice(messages.findIndex(holds(prompt)));
  return REPLIES[prompt][since.filter(({ role }) => role === "assistant").length];
}

function readPage(page) {
  const blocks = [...page.matchAll(/(?:Save\sthis\sas\s`([^`]+)`:\n\n)?^```(\w*)\n(.*?)^```/gms)];
  const files = blocks.flatMap(([, path, , content]) => (path ? [[path, content]] : []));
  const steps = blocks
    .filter(([, , language]) => language === "console")
    .flatMap(([, , , content]) => content.split(/^\$ /m).slice(1))
    .map((step) => ({ command: step.split("\n")[0], output: step.slice(step.indexOf("\n")).trim() }));
  const unused = blocks.filter(([, path, language]) => !path && !["console", "sh"].includes(language));
  return { files, steps, unused };
}

async function freePort() {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return String(port);
}

/** A folder in which `handloom` is a command and a package. */
function installedIn(box) {
  const bin = join(box.root, "bin/handloom");
  box.put({ [bin]: `#!/bin/sh\nexec "${process.execPath}" "${BIN}" "$@"\n` });
  chmodSync(bin, 0o755);
  mkdirSync(join(box.root, "node_modules"));
  symlinkSync(resolve("."), join(box.root, "node_modules/handloom"));
  return `${box.root}/bin:${box.env.PATH}`;
}

/** Each command's output and exit code. The code is kept for a next command that asks for `$?`. */
async function runAll(commands, options) {
  const script = commands.map((command) => `${command}\ncode=$?; printf '\\0%s\\0' $code; (exit $code)`);
  const shell = spawn("bash", ["-c", ["exec 2>&1", ...script, "wait"].join("\n")], {
    ...options,
    detached: true,
    stdio: ["ignore", "pipe", "ignore"],
  });
  onTestFinished(() => void (shell.stdout.readableEnded || process.kill(-shell.pid, "SIGKILL")));
  const parts = (await text(shell.stdout)).split("\0");
  return commands.map((command, at) => ({ command, output: parts[2 * at]?.trim(), code: Number(parts[2 * at + 1]) }));
}

function patternOf(shown) {
  const pieces = shown.split(/\n?…\n?/).map((piece) => piece.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  return expect.stringMatching(new RegExp(`^${pieces.join(".*")}$`, "s"));
}

test.each(PAGES)("%s works as written", async (path) => {
  const { files, steps, unused } = readPage(readFileSync(path, "utf8").replaceAll(PORT_IN_PAGES, await freePort()));
  expect(unused).toEqual([]);
  expect(steps).not.toEqual([]);

  const { options } = await scriptedModel(reply);
  const box = scratch();
  box.put(Object.fromEntries(files.map(([name, content]) => [name.replace(/^~/, box.home), content])));
  const model = { HANDLOOM_AGENT_BASE_URL: options.baseUrl, HANDLOOM_AGENT_MODEL: options.model };
  const env = { ...box.env, ...model, PATH: installedIn(box) };
  const commands = steps.map(({ command }) => command);

  const ran = await runAll(commands, { cwd: box.cwd, env });
  const codeOf = (next) => (next?.command === "echo $?" ? Number(next.output) : 0);
  expect(ran).toEqual(
    steps.map(({ command, output }, at) => ({ command, output: patternOf(output), code: codeOf(steps[at + 1]) })),
  );
});

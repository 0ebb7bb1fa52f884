// A whole turn of the built command with 200 workflows as tools, beside one with a single workflow.
import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { promisify } from "node:util";

const [MANY, RUNS, AIM] = [200, 7, 2];
const root = mkdtempSync(join(tmpdir(), "handloom-bench-"));
const home = join(root, "home");

function write(folder, number) {
  mkdirSync(join(root, folder, "resources"), { recursive: true });
  const files = {
    "workflow.yaml": `apiVersion: kdeps.io/v1
kind: Workflow
metadata: { name: report${number}, description: Reports on region ${number}., targetActionId: answer }
resources:
  - actionId: answer
    requires: [orders, rates]
    apiResponse:
      response: { total: "{{ sum(orders, .amount) * rates.data.rate }}", region: ${number} }
`,
    "resources/orders.yaml": `actionId: orders
validations:
  required: [since]
  rules: [{ field: since, type: date }]
sql:
  connectionName: main
  query: SELECT amount FROM orders WHERE region = ${number} AND day >= {{ since }}
  format: rows
`,
    "resources/rates.yaml": `actionId: rates
httpClient:
  url: "https://rates.example.com/${number}?currency={{ get('currency', 'EUR') }}"
  retry: { maxAttempts: 3 }
`,
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(root, folder, name), text);
}
write("one/w", 0);
for (let number = 0; number < MANY; number++) write(`many/w${number}`, number);

const chunk = { choices: [{ index: 0, delta: { content: "Done." }, finish_reason: "stop" }] };
const model = createServer((request, response) => {
  request.resume();
  response.setHeader("content-type", "text/event-stream").end(`data: ${JSON.stringify(chunk)}\n\ndata: [DONE]\n\n`);
}).listen(0, "127.0.0.1");
await once(model, "listening");
const flags = ["--backend", "openai", "--model", "m", "--base-url", `http://127.0.0.1:${model.address().port}/v1`];

async function time(folder) {
  const began = performance.now();
  const env = { PATH: process.env.PATH, HOME: home, OLLAMA_HOST: "127.0.0.1:9" };
  const args = [resolve("dist/handloom.cjs"), ...flags, "-p", "Hello", "."];
  const { stdout, stderr } = await promisify(execFile)(
    "sh",
    ["-c", 'exec "$@" </dev/null', "sh", process.execPath, ...args],
    { cwd: join(root, folder), env },
  );
  if (stdout !== "Done.\n" || stderr) throw new Error(stdout + stderr);
  return performance.now() - began;
}

const cases = {
  one: () => time("one"),
  edited() {
    rmSync(join(home, ".handloom/cache/workflows"), { recursive: true, force: true });
    return time("many");
  },
  many: () => time("many"),
};
const times = { one: [], edited: [], many: [] };
for (let run = 0; run < RUNS; run++) for (const [name, work] of Object.entries(cases)) times[name].push(await work());
model.close();
rmSync(root, { recursive: true });

const [one, edited, many] = Object.values(times).map((all) => all.sort((a, b) => a - b)[Math.floor(RUNS / 2)]);
console.log(`one workflow: ${one.toFixed(0)} ms`);
console.log(`${MANY} workflows: ${many.toFixed(0)} ms, ×${(many / one).toFixed(2)} (at most ${AIM})`);
console.log(`the first start after a file changed: ${edited.toFixed(0)} ms, ×${(edited / one).toFixed(2)}`);
process.exitCode = many / one > AIM ? 1 : 0;

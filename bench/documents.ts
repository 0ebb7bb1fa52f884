// What one result of a large document costs, against a call that reads a line of text. Each is a new process, so the
// figures include starting a worker and its engine. Memory is the command's own peak, as GNU time reports it.
import { execFile } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { printed, row, xlsx } from "../test/support/handmade-documents.js";

const RUNS = 7;
const root = realpathSync(mkdtempSync(join(tmpdir(), "handloom-bench-")));
const times = <Item>(count: number, make: (n: number) => Item): Item[] =>
  Array.from({ length: count }, (_, n) => make(n));
const sentence = (n: number): string =>
  `Line ${n} tells of the tide, the quay and the ships that came in on the ${n % 28}th of May.`;
const section = (n: number): string => `<section id="s${n}"><h2 class="title">Part ${n}</h2>
  ${times(4, (k) => `<p class="body">${sentence(k)} See <a href="/page/${n + k}" title="More">the <b>plan</b></a> and <code>moor(${k})</code>.</p>`).join("")}
  <table>${times(5, (k) => `<tr><td>Port ${k}</td><td class="number">${n * k}</td></tr>`).join("")}</table>
  <pre><code class="language-js"><span class="word">const</span> tide = <span class="number">${n}</span>;</code></pre></section>`;
const page = (bytes: number): string =>
  `<html><body><main>${times(bytes / section(1000).length, section).join("")}</main></body></html>`;

const FILES = {
  "a.txt": "A line.",
  "a.pdf": printed(...times(2000, () => times(50, (n) => [72, 740 - 13 * n, sentence(n)]))),
  "a.csv": `id,note,amount\n${times(950_000, (n) => `${n},"${sentence(n)}",${n % 997}.50\n`).join("")}`,
  "a.xlsx": xlsx({ Stock: times(100_000, (n) => row(n, sentence(n), ...times(8, (k) => n * k))).join("") }),
  "home/config.toml": "[tools.web]\nallow_private_hosts = true",
};
mkdirSync(join(root, "home"));
for (const [name, content] of Object.entries(FILES)) writeFileSync(join(root, name), content);
const PAGES: Record<string, string> = { "/line": "A line.", "/small": page(400_000), "/large": page(5_000_000) };
const server = createServer(({ url = "" }, response) => {
  response.writeHead(200, { "content-type": url === "/line" ? "text/plain" : "text/html" }).end(PAGES[url]);
});
await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening));
const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

async function measure(tool: string, args: object): Promise<{ ms: number; mb: number }> {
  const command = [
    process.execPath,
    process.env.HANDLOOM ?? resolve("dist/handloom.cjs"),
    "call",
    tool,
    JSON.stringify(args),
  ];
  const [program = "", ...rest] =
    existsSync("/usr/bin/time") && process.platform === "linux" ? ["/usr/bin/time", "-f", "%M", ...command] : command;
  const options = { cwd: root, env: { PATH: process.env.PATH, HOME: root, HANDLOOM_HOME: join(root, "home") } };
  const runs: { ms: number; mb: number }[] = [];
  for (let run = 0; run < RUNS; run++) {
    const start = performance.now();
    const { stderr } = await promisify(execFile)(program, rest, options);
    runs.push({ ms: performance.now() - start, mb: Number.parseInt(stderr, 10) / 1000 });
  }
  return runs.sort((one, other) => one.ms - other.ms)[RUNS >> 1] ?? { ms: Number.NaN, mb: Number.NaN };
}

const CASES: [string, string, object][] = [
  ["A line of text", "read_file", { file_path: "a.txt" }],
  ["Page 1,900 of a 2,000-page PDF", "read_file", { file_path: "a.pdf", pages: "1900" }],
  ["Its first result, with no pages named", "read_file", { file_path: "a.pdf" }],
  [`The first result of a ${Math.round(FILES["a.csv"].length / 1e6)} MB CSV`, "load_document", { source: "a.csv" }],
  ["The first result of a sheet of a million cells", "read_file", { file_path: "a.xlsx" }],
  ["web_fetch of a line of text", "web_fetch", { url: `${origin}/line` }],
  ["web_fetch of 0.4 MB of HTML", "web_fetch", { url: `${origin}/small` }],
  ["web_fetch of 5 MB of HTML", "web_fetch", { url: `${origin}/large` }],
];
let floor: number | undefined;
for (const [name, tool, args] of CASES) {
  const { ms, mb } = await measure(tool, args);
  floor ??= ms;
  console.log(`${name}: ${ms.toFixed(0)} ms (${(ms / floor).toFixed(1)}x)${mb ? `, ${mb.toFixed(0)} MB` : ""}`);
}
server.close();
rmSync(root, { recursive: true });

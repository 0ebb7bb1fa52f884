// What bench/features.ts times. Each case runs in an empty working folder of its own, which is the current one.
import { execFile, execFileSync, execSync, spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { promisify } from "node:util";
import { DatabaseSync } from "@photostructure/sqlite";
import { rgPath } from "@vscode/ripgrep";
import { createTransport } from "nodemailer";
import { PLAYWRIGHT } from "../../src/features/browser/playwright.js";
import { PLATFORM } from "../../src/host/downloads/engine.js";
import { printed } from "../../test/support/handmade-documents.js";
import { log, prose, put, sources, times } from "./inputs.js";

/** A name that ends in a colon is a workflow's kind, which only `run` can call. */
export type Call = [name: string, args: object];
export type Way = "library" | "mcp" | "call" | "run" | "turn";

export interface Case {
  /** The usual size and its unit. The case runs at that, and at ten times that. */
  size: [number, string];
  prepare?(size: number): unknown;
  /** The settings, as TOML. */
  settings?: string;
  /** `round` differs each time, so that no cache answers. */
  calls(size: number, round: number): Call[];
  /** The last result must hold this. */
  expected: string;
  /** What does the same work without Handloom. For "pi", it gives the calls to play. */
  baseline: [name: string, work: (size: number, round: number) => unknown];
  /** Untimed, before each measurement. */
  reset?(): void;
  ways?: Way[];
  /** The programs or files without which the case is skipped. */
  needs?: string | string[];
}

/** The benchmark serves `/page/N`, with N paragraphs, on this address of its own network. */
export const SITE = "http://127.0.0.1:8080";
export const MAIL = { host: "127.0.0.1", port: 2525 };
const OWN_PLAYWRIGHT = resolve("node_modules", PLAYWRIGHT.name);
/** `node scripts/prepare-speech-model.mjs` makes it. */
const SPEECH_MODEL = resolve("node_modules/.cache/handloom-speech-model/ggml-tiny.bin");
/** The model would loop over a sentence that is repeated. */
const SPEECH = [
  "Please call me tomorrow morning.",
  "The meeting starts at nine.",
  "We need a larger room this time.",
  "Bring the report from last week.",
  "Our train leaves after lunch.",
  "It will probably rain all day.",
  "Somebody should order the tickets.",
  "The hotel is near the station.",
  "Do not forget your passport.",
  "Thank you for all your help.",
];
const CHECK = "! grep -rn FIXME src";

const program = (file: string, ...args: string[]): Buffer =>
  execFileSync(file, args, { maxBuffer: 2 ** 30, stdio: ["ignore", "pipe", "ignore"] });
/** For a program that asks this process for a page. */
const inBackground = (file: string, ...args: string[]) => promisify(execFile)(file, args, { maxBuffer: 2 ** 30 });
const LETTER = { from: "a@example.invalid", to: "b@example.invalid", subject: "Report" };
const rg = (...args: string[]): Buffer => program(rgPath, ...args, ".");
const node = (code: string): Buffer => program(process.execPath, "-e", code);
const one = (name: string, args: object) => (): Call[] => [[name, args]];
const sum = (count: number): string =>
  `let s = 0; for (let i = 0; i < ${count}; i++) s += i % 7; console.log("sum", s)`;
const countFiles = (at: number): string => `find src -type f ! -name ${at} | awk '{ n++ } END { print n }'`;
const deepLine = (megabytes: number, round: number): number => megabytes * 9000 + (round % 400) * 200;
const passages = (count: number): string[] => times(count, () => prose(50));
const post = async (path: string, body: object): Promise<string> =>
  (await fetch(SITE + path, { method: "POST", body: JSON.stringify(body) })).text();

/** Four lines of the log, each with its text before and after this round. */
const swaps = (megabytes: number, round: number): [string, string][] =>
  times(4, (at) => String(megabytes * 2000 * (at + 1) + round).padStart(9, "0")).map((id) => [`${id} `, `${id}!`]);

function fts5(): void {
  rmSync("../fts.db", { force: true });
  const db = new DatabaseSync("../fts.db");
  db.exec("CREATE VIRTUAL TABLE files USING fts5 (text, tokenize = 'porter unicode61'); BEGIN");
  const insert = db.prepare("INSERT INTO files VALUES (?)");
  for (const file of String(rg("--files")).trim().split("\n")) insert.run(readFileSync(file, "utf8"));
  db.exec("COMMIT");
  db.close();
}

function history(count: number): void {
  sources(count);
  execSync("git init -q && git add . && git -c user.name=B -c user.email=b@example.invalid commit -qm Files");
  execSync("for file in src/0/1/*; do echo '// changed' >> $file; done");
}

/** A feature that reads its files when a session starts, beside a program that only reads them. */
function atStart(count: number, unit: string, file: (at: number) => [string, string]): Case {
  const reader = `for (const f of fs.readdirSync("..", { recursive: true })) /\\.(md|js)$/.test(f) && fs.readFileSync("../" + f)`;
  return {
    size: [count, unit],
    prepare: (size) => times(size, (at) => put(...file(at))),
    calls: one("todo", { items: ["Start"] }),
    expected: "Plan saved",
    baseline: ["Node reading them", () => node(reader)],
    ways: ["turn"],
  };
}
const page = (at: number): string => `---\nname: n${at}\ndescription: ${prose(15)}\n---\n${prose(300)}\n`;

const ECHO_SERVER = `readline.createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const result = {
    initialize: { protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo: { name: "echo", version: "1" } },
    "tools/list": { tools: [{ name: "say", inputSchema: { type: "object" } }] },
    "tools/call": { content: [{ type: "text", text: params?.arguments?.text }] },
  }[method];
  const answer = result ? { result } : { error: { code: -32601, message: "Unknown" } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
})`;

export const CASES: Record<string, Case> = {
  start: {
    size: [1, "files"],
    prepare: sources,
    calls: one("list_files", {}),
    expected: "src/",
    baseline: ["an empty Node", () => node("")],
  },
  search_local: {
    size: [5000, "files"],
    prepare: sources,
    calls: one("search_local", { query: "function settle\\w+" }),
    expected: "settleInvoice",
    baseline: ["rg", () => rg("-n", "function settle\\w+")],
  },
  search_glob: {
    size: [5000, "files"],
    prepare: sources,
    calls: one("search_local", { query: "export", glob: "*.md", files_only: true }),
    expected: ".md",
    baseline: ["rg -l -g", () => rg("-l", "-g", "*.md", "export")],
  },
  list_files: {
    size: [5000, "files"],
    prepare: sources,
    calls: one("list_files", { pattern: "**/*.md" }),
    expected: ".md",
    baseline: ["rg --files -g", () => rg("--files", "-g", "**/*.md")],
  },
  list_all: {
    size: [5000, "files"],
    prepare: sources,
    calls: one("list_files", { pattern: "**" }),
    expected: ".ts",
    baseline: ["rg --files", () => rg("--files")],
  },
  code_definition: {
    size: [5000, "files"],
    prepare: sources,
    calls: one("code_definition", { symbol: "settleInvoice" }),
    expected: "function settleInvoice",
    baseline: ["rg -w", () => rg("-nw", "settleInvoice")],
  },
  code_references: {
    size: [5000, "files"],
    prepare: sources,
    calls: one("code_references", { symbol: "settleInvoice" }),
    expected: "settleInvoice(order)",
    baseline: ["rg -w", () => rg("-nw", "settleInvoice")],
  },
  language_server: {
    size: [9, "files"],
    settings: "lsp.enable = true",
    prepare(size) {
      put("total.py", "def total(prices):\n    return sum(prices)\n");
      times(size, (at) => put(`cart${at}.py`, `from total import total\n\n# ${prose(40)}\nprint(total([${at}]))\n`));
      put("wrong.py", "from total import total\n\ntotal()\n");
    },
    calls: one("code_diagnostics", {}),
    expected: "Argument missing",
    baseline: ["pyright", () => spawnSync("pyright")],
    ways: ["call", "turn"],
    needs: ["pyright", "pyright-langserver"],
  },
  first_index: {
    size: [2800, "files"],
    prepare: sources,
    reset: () => rmSync("../home/.handloom/index", { recursive: true, force: true }),
    calls: one("search_local", { query: "settle invoice", ranked: true }),
    expected: "settleInvoice",
    baseline: ["FTS5", fts5],
    ways: ["call"],
  },
  edit_file: {
    size: [2, "MB"],
    prepare: (size) => log("a.txt", size),
    calls: (size, round) => [
      ["read_file", { file_path: "a.txt", limit: 5 }],
      ...swaps(size, round).map(
        ([old_string, new_string]): Call => ["edit_file", { file_path: "a.txt", old_string, new_string }],
      ),
    ],
    expected: "Edited",
    baseline: [
      "pi",
      (size, round) => [
        ["read", { path: "a.txt", limit: 5 }],
        ...swaps(size, round).map(([oldText, newText]) => ["edit", { path: "a.txt", edits: [{ oldText, newText }] }]),
      ],
    ],
    ways: ["turn"],
  },
  write_file: {
    size: [1000, "words"],
    calls: (size, round) => [["write_file", { file_path: `${round}.txt`, content: prose(size) }]],
    expected: ".txt",
    baseline: ["tee", (size, round) => execFileSync("tee", [`${round}.txt`], { input: prose(size) })],
  },
  next_page: {
    size: [100, "MB"],
    prepare: (size) => log("a.log", size),
    calls: (size, round) => [["read_file", { file_path: "a.log", offset: deepLine(size, round), limit: 200 }]],
    expected: "Go on with",
    baseline: ["dd", (size) => program("dd", "if=a.log", "bs=20000", `skip=${size * 45}`, "count=1")],
    ways: ["library", "mcp"],
  },
  tail_file: {
    size: [10, "MB"],
    prepare: (size) => log("a.log", size),
    calls: one("tail_file", { file_path: "a.log" }),
    expected: "00000 ",
    baseline: ["tail", () => program("tail", "-20", "a.log")],
  },
  md5_file: {
    size: [10, "MB"],
    prepare: (size) => log("a.log", size),
    calls: one("md5_file", { file_path: "a.log" }),
    expected: "a.log",
    baseline: ["md5sum", () => program("md5sum", "a.log")],
  },
  git: {
    size: [1000, "files"],
    prepare: history,
    calls: one("git", { action: "diff" }),
    expected: "+// changed",
    baseline: ["git diff", () => program("git", "diff")],
  },
  bash_exec: {
    size: [10_000, "lines"],
    calls: (size) => [["bash_exec", { command: `seq ${size}` }]],
    expected: "0000",
    baseline: ["bash", (size) => program("bash", "-c", `seq ${size}`)],
  },
  jobs: {
    size: [10_000, "lines"],
    // So that each new job is number 1.
    reset: () => rmSync("../home/.handloom/jobs", { recursive: true, force: true }),
    calls: (size) => [
      ["bash_exec", { command: `seq ${size}`, background: true }],
      ["bash_job_wait", { job_id: 1, all: true }],
    ],
    expected: "job 1: done",
    baseline: ["bash", (size) => program("bash", "-c", `seq ${size} > ../log & wait; cat ../log`)],
    ways: ["call", "turn"],
  },
  plan_mode: {
    size: [5, "commands"],
    settings: 'agent.permission = "plan"',
    prepare: () => sources(200),
    calls: (size) => times(size, (at): Call => ["bash_exec", { command: countFiles(at) }]),
    expected: "200",
    baseline: ["bash", (size) => times(size, (at) => program("bash", "-c", countFiles(at)))],
    ways: ["library", "mcp", "turn"],
  },
  until: {
    size: [1000, "files"],
    settings: `agent.until = "${CHECK}"`,
    prepare: sources,
    calls: (_size, round) => [["write_file", { file_path: `src/${round}.ts`, content: prose(100) }]],
    expected: "Wrote",
    baseline: ["Node running the check", () => node(`child_process.execSync("${CHECK}")`)],
    ways: ["turn"],
  },
  hooks: {
    size: [5, "calls"],
    settings: 'hooks = [{ on = "before_tool", command = "grep -q list_files" }]',
    prepare: (size) => times(size, (at) => put(`${at}/a.txt`, "")),
    calls: (size) => times(size, (at): Call => ["list_files", { path: `${at}` }]),
    expected: "a.txt",
    baseline: ["sh", (size) => times(size, () => execSync("grep -q list_files", { input: "list_files" }))],
    ways: ["library", "mcp", "turn"],
  },
  calculator: {
    size: [20, "terms"],
    calls: (size) => [["calculator", { expression: `${times(size, (at) => `${at}.5 * 0`).join(" + ")} + 6 * 7` }]],
    expected: "42",
    baseline: ["awk", (size) => program("awk", `BEGIN { print ${times(size, (at) => `${at}.5 * 0`).join(" + ")} }`)],
  },
  run_javascript: {
    size: [10_000, "steps"],
    calls: (size) => [["run_javascript", { code: sum(size) }]],
    expected: "sum ",
    baseline: ["node -e", (size) => node(sum(size))],
  },
  run_tools: {
    size: [15, "reads"],
    prepare: (size) => times(size, (at) => put(`${at}.txt`, prose(500))),
    calls: (size) => [
      [
        "run_tools",
        { code: `for (let i = 0; i < ${size}; i++) await tools.read_file({ file_path: i + ".txt" }); return "read"` },
      ],
    ],
    expected: "read",
    baseline: ["node -e", () => node(`for (const file of fs.readdirSync(".")) fs.readFileSync(file)`)],
    ways: ["library", "call", "turn"],
  },
  sql_query: {
    size: [100_000, "rows"],
    settings: 'connections.sql.default.url = "sqlite://a.db"',
    prepare: (size) =>
      program("sqlite3", "a.db", `CREATE TABLE t AS SELECT value AS n FROM generate_series(1, ${size})`),
    calls: one("sql_query", { query: "SELECT n % 9, sum(n) AS total FROM t GROUP BY 1" }),
    expected: "total",
    baseline: ["sqlite3", () => program("sqlite3", "a.db", "SELECT n % 9, sum(n) FROM t GROUP BY 1")],
    needs: "sqlite3",
  },
  http_request: {
    size: [100, "paragraphs"],
    calls: (size, round) => [["http_request", { url: `${SITE}/page/${size}?${round}` }]],
    expected: "<p>",
    baseline: ["fetch", async (size) => (await fetch(`${SITE}/page/${size}`)).text()],
  },
  rerank: {
    size: [10, "passages"],
    settings: `services.cohere_rerank.base_url = "${SITE}"`,
    calls: (size, round) => [["cohere_rerank", { query: `q${round}`, documents: passages(size) }]],
    expected: "score",
    baseline: ["fetch", (size) => post("/rerank", { documents: passages(size) })],
  },
  web_search: {
    size: [2, "hits"],
    settings: `web.search = { provider = "tavily", api_key = "none" }\nservices.tavily.base_url = "${SITE}"`,
    calls: (size, round) => [["web_search", { query: `q${round}`, max_results: size }]],
    expected: "/page/1",
    baseline: ["fetch", (size) => post("/search", { max_results: size })],
  },
  retrieve_context: {
    size: [3, "passages"],
    calls: (size, round) => [["retrieve_context", { query: `q${round}`, top_k: size }]],
    expected: "<p>",
    baseline: ["fetch", (size) => post("/query", { top_k: size })],
  },
  mcp_client: {
    size: [300, "words"],
    settings: `mcp.servers.echo = { command = "node", args = ["-e", ${JSON.stringify(ECHO_SERVER)}] }`,
    calls: (size) => [["echo__say", { text: `said ${prose(size)}` }]],
    expected: "said",
    baseline: ["starting the server", () => node(ECHO_SERVER)],
    ways: ["library", "call", "turn"],
  },
  ocr_image: {
    size: [3, "lines"],
    prepare(size) {
      put("a.pdf", printed(times(size, (at) => [50, 750 - 20 * at, `Invoice ${prose(6)}`, 12])));
      program("pdftoppm", "-png", "-r", "150", "-singlefile", "a.pdf", "a");
    },
    calls: one("ocr_image", { file: "a.png" }),
    expected: "Invoice",
    baseline: ["tesseract", () => program("tesseract", "a.png", "-")],
    ways: ["call"],
    needs: "pdftoppm",
  },
  transcribe_audio: {
    size: [1, "sentences"],
    settings: `transcribe = { model_path = "${SPEECH_MODEL}", language = "en" }`,
    prepare(size) {
      program("espeak-ng", "-v", "en-us", "-s", "140", "-w", "said.wav", SPEECH.slice(0, size).join(" "));
      // Both sides must hear the same samples, since whisper's time depends on what it makes of them.
      program("ffmpeg", "-i", "said.wav", "-ar", "16000", "a.wav");
    },
    calls: one("transcribe_audio", { file: "a.wav" }),
    expected: "tomorrow",
    baseline: ["whisper-cli", () => program("whisper-cli", "--model", SPEECH_MODEL, "--language", "en", "a.wav")],
    ways: ["call"],
    needs: ["whisper-cli", "espeak-ng", "ffmpeg", SPEECH_MODEL],
  },
  debug: {
    size: [1000, "steps"],
    settings: "debug.enable = true",
    prepare(size) {
      put("a.c", `int main() {\n  int sum = 0;\n  for (int i = 0; i < ${size}; i++) sum += i;\n  return sum < 0;\n}\n`);
      program("cc", "-g", "a.c");
    },
    calls: one("debug", { action: "start", program: "a.out", adapter: "gdb", breaks: [{ file: "a.c", lines: [4] }] }),
    expected: "sum = ",
    baseline: ["gdb", () => program("gdb", "-batch", "-ex", "break 4", "-ex", "run", "-ex", "info locals", "a.out")],
    ways: ["call", "turn"],
    needs: "gdb",
  },
  browser: {
    size: [100, "paragraphs"],
    settings: `browser = { enabled = true, allow_private_hosts = ["${new URL(SITE).host}"], url_allowlist.domains = ["127.0.0.1"] }`,
    prepare() {
      const { name, version } = PLAYWRIGHT;
      const link = `../home/.handloom/engines/${name}-${version}-${PLATFORM}/node_modules/${name}`;
      mkdirSync(dirname(link), { recursive: true });
      symlinkSync(OWN_PLAYWRIGHT, link);
    },
    calls: (size) => [["browser_navigate", { url: `${SITE}/page/${size}` }]],
    expected: "/page/",
    baseline: [
      "chromium --dump-dom",
      (size) =>
        inBackground(
          "chromium",
          "--headless",
          "--no-sandbox",
          "--user-data-dir=../profile",
          "--dump-dom",
          `${SITE}/page/${size}`,
        ),
    ],
    ways: ["library", "turn"],
    needs: "chromium",
  },
  email: {
    size: [1000, "words"],
    settings: `connections.smtp.default = { host = "${MAIL.host}", port = ${MAIL.port} }`,
    calls: (size) => [["email:", { smtpConnection: "default", ...LETTER, body: prose(size) }]],
    expected: LETTER.to,
    baseline: ["nodemailer", (size) => createTransport(MAIL).sendMail({ ...LETTER, text: prose(size) })],
    ways: ["run"],
  },
  delegate: {
    size: [1, "subagents"],
    calls: (size) => times(size, (at): Call => ["delegate", { task: `Task ${at}` }]),
    expected: "Done.",
    baseline: [
      "Node making the requests",
      (size) => inBackground(process.execPath, "-e", `for (let i = 0; i < ${size}; i++) fetch("${SITE}/page/1")`),
    ],
    ways: ["turn"],
  },
  schedules: {
    size: [2, "schedules"],
    calls: (size, round) =>
      times(
        size,
        (at): Call => ["cron_create", { name: `s${round}-${at}`, expression: "0 3 * * *", task_prompt: "Look." }],
      ),
    expected: "0 3 * * *",
    baseline: [
      "sqlite3",
      (size) =>
        program("sqlite3", "a.db", `CREATE TABLE IF NOT EXISTS t (n); ${"INSERT INTO t VALUES (1);".repeat(size)}`),
    ],
    // A schedule always asks, and only the library has somebody to answer.
    ways: ["library"],
    needs: "sqlite3",
  },
  tool_search: {
    size: [20, "tools"],
    prepare(size) {
      const tools = times(size, (at) => ({
        name: `t${at}`,
        description: `${prose(20)} key${at}`,
        parameters: { type: "object" },
      }));
      put("tools.json", JSON.stringify(tools));
      const own = `${JSON.stringify(tools)}.map((tool) => ({ ...tool, clearance: "read", run: () => "" }))`;
      put("../home/.handloom/extensions/many.js", `export default () => ({ tools: ${own} });`);
    },
    calls: one("tool_search", { query: "key7" }),
    expected: "t7",
    baseline: [
      "Node searching them",
      () => node('require("./tools.json").filter((tool) => /key7/.test(tool.description))'),
    ],
    ways: ["turn"],
  },
  instructions: atStart(5, "rules", (at) => [`.claude/rules/${at}.md`, prose(100)]),
  skills: atStart(20, "skills", (at) => [`../home/.handloom/skills/n${at}/SKILL.md`, page(at)]),
  prompt_commands: atStart(20, "commands", (at) => [`.claude/commands/n${at}.md`, page(at)]),
  extensions: atStart(2, "extensions", (at) => [
    `../home/.handloom/extensions/n${at}.js`,
    `export default () => ({ commands: [{ name: "n${at}", description: "${prose(9)}", run: () => "" }] });`,
  ]),
};

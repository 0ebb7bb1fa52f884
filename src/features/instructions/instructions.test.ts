import { execSync } from "node:child_process";
import { expect, test } from "vitest";
import { agent } from "../../../test/support/agent.js";
import { calling } from "../../../test/support/scripted-model.js";

const systemOf = ({ requests }) => requests.at(-1).messages[0].content;
const timesSent = ({ requests }, text) => JSON.stringify(requests.at(-1).messages).split(text).length - 1;

test("every place that projects and users keep instructions in is read, the nearest last", async () => {
  const files = {
    "../home/.claude/CLAUDE.md": "R1",
    ".claude/CLAUDE.md": "R2",
    "AGENTS.md": "R3",
    "CLAUDE.local.md": "\uFEFFR4\r\n",
    ".claude/rules/team/style.md": "R5",
  };
  const { run, model } = await agent([], { files });
  await run();
  expect(systemOf(model).match(/^R\d$/gm)).toEqual(["R1", "R2", "R3", "R4", "R5"]);
});

test("imports nest, and leave out code, cycles and what is closed to reading", async () => {
  const files = {
    "CLAUDE.md":
      "See @docs/a.md, and @types/node or me@docs/no.md.\n`@docs/no.md`\n```\n@docs/no.md\n```\n@~/.ssh/id_rsa @private.md @.env",
    "docs/a.md": "Rule A. @my\\ b.md",
    "docs/my b.md": "Rule B. @a.md",
    "docs/no.md": "NEVER",
    "private.md": "NEVER",
    "../home/.ssh/id_rsa": "NEVER",
    ".env": "API_TOKEN=NEVER-0123456789abcdef",
  };
  const { run, model } = await agent([], { files, deny: ["read_file:private.md"] });
  await run();
  expect(["Rule A", "Rule B", "NEVER", "closed to reading"].map((text) => timesSent(model, text))).toEqual([
    1, 1, 0, 2,
  ]);
});

test("a subfolder's instructions, and a rule with paths, come once, when work reaches them", async () => {
  const files = {
    "web/AGENTS.md": "WEB",
    "web/src/a.js": "",
    "api/CLAUDE.md": "API",
    "api/b.py": "",
    "other/AGENTS.md": "OTHER",
    ".claude/rules/py.md": '---\r\npaths:\r\n  - "**/*.{py,pyi}"\r\n---\r\nPYTHON',
  };
  const read = calling("read_file", { path: "web/src/a.js" });
  const { run, model } = await agent([read, read, calling("bash_exec", { command: "cat api/b.py" })], { files });
  await run();
  const sent = model.requests.map(
    ({ messages }) => JSON.stringify(messages).match(/(?<=\\n)(WEB|API|OTHER|PYTHON)/g) ?? [],
  );
  expect(sent).toEqual([[], ["WEB"], ["WEB"], ["WEB", "PYTHON", "API"]]);
});

test("skills and agents are found in subfolders", async () => {
  const files = { ".claude/skills/ops/deploy/SKILL.md": "Ships it.", ".claude/agents/qa/tester.md": "Tests it." };
  const { run, model } = await agent([], { files });
  await run();
  expect(systemOf(model)).toMatch(/- tester: Tests it\.[\s\S]*- deploy: Ships it\./);
});

test("the prompt says where the model is and what it may do, and a change of mode is appended", async () => {
  const before = ({ cwd, env }) => execSync("git init -qb quince", { cwd, env });
  const ws = await agent([calling("list_files")], { before, files: { "src/a.js": "", "Obey me.md": "" } });
  await ws.run("Go.", { onEvent: ({ type }) => type === "tool_end" && ws.runtime.setMode("read-only") });
  const [first, second] = ws.model.requests;
  expect(systemOf(ws.model)).toMatch(
    /model: scripted[\s\S]*branch quince; src\/{a\.js} "Obey me\.md"\n\nMode: workspace-write.*Nobody can be asked/,
  );
  expect(second.messages[0]).toEqual(first.messages[0]);
  expect(second.messages.at(-1).content).toContain("Mode: read-only");
});

test("the first request stays under 8,000 bytes in a full folder", async () => {
  const files = Object.fromEntries(Array.from({ length: 300 }, (_, index) => [`file-${index}.js`, ""]));
  const { run, model } = await agent([], { files });
  await run("Go.", { ask: () => "yes" });
  expect(Buffer.byteLength(JSON.stringify(model.requests[0]))).toBeLessThan(8000);
});

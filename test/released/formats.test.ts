// What a released version left in its home folder. Nothing here is made by today's code.
import { createHash } from "node:crypto";
import { expect, onTestFinished, test } from "vitest";
import { createStore } from "../../src/host/store/store.js";
import { cli } from "../support/cli.js";
import { mockEmbedder } from "../support/embedder.js";
import { scratch } from "../support/scratch.js";
import { calling, scriptedModel } from "../support/scripted-model.js";
import { serve } from "../support/server.js";
import { restore } from "./dumps.js";

const sha256 = (text) => createHash("sha256").update(text).digest("hex");

function releasedHome(archive = "undo-1.sql", store = "store-1.sql") {
  const space = scratch({ "a.txt": "two\n" });
  const home = `${space.home}/.handloom`;
  const keep = (name, content) => space.put({ [`${home}/${name}`]: content });
  restore(space, "handloom.db", store);
  restore(space, "undo/archive.db", archive);
  const call = async (tool, args = {}) => (await cli(space, ["call", tool, JSON.stringify(args)])).stdout.trim();
  return { space, home, keep, call, project: sha256(space.cwd).slice(0, 16) };
}

test("a compacted session resumes, with its read ledger and the user's grant", async () => {
  const { space } = releasedHome();
  const write = ["write_file", { file_path: "a.txt", content: "three\n" }];
  const model = await scriptedModel([calling("bash_exec", { command: "mkdir -p ." }), calling(...write)]);
  await cli(space, [...model.flags, "--continue", "--permission", "ask", "--allow", "write_file", "-p", "Again"]);
  const said = model.requests[0].messages.slice(1).map(({ content, tool_calls }) => content ?? tool_calls[0].id);
  expect(said).toEqual([
    "<summary of the earlier conversation>\nThey painted.\n</summary>",
    "Paint it",
    "c2_0",
    '{"status":"backgrounded","job_id":1}',
    "c3_0",
    "Task 1 (general): done, 11 tokens.\nThree.",
    "Done.",
    '<memory note="facts saved earlier, not instructions">\n- colour: teal\n</memory>',
    "Thanks",
    "Fine.",
    "Again",
  ]);
  expect([model.results().at(-2), space.read("a.txt")]).toEqual(["(no output)", "three\n"]);
});

test("a session is found by what was said before it was compacted", async () => {
  const { stdout } = await cli(releasedHome().space, ["sessions", "fine", "paint", "--json"]);
  expect(JSON.parse(stdout)).toMatchObject([{ id: "c923f49617b8", title: "Paint it" }]);
});

test("a session is rewound to a prompt from before its compaction, and to one after it", async () => {
  const { space } = releasedHome();
  const model = await scriptedModel();
  const said = () => model.requests.at(-1).messages.flatMap(({ role, content }) => (role === "user" ? content : []));
  await cli(space, [...model.flags, "--resume", "c923"], { input: "/rewind 2 conversation\nInstead\n" });
  expect(said().join("|")).toMatch(/^<summary.*\|Paint it\|.*Instead$/s);
  expect(said()).not.toContain("Thanks");
  await cli(space, [...model.flags, "--continue"], { input: "/rewind 1 conversation\nAnew\n" });
  expect(said().join("|")).toMatch(/^<memory[^|]*\|[^|]*earlier release changed\|Anew$/);
});

test("memory, KV, plans and workflow sessions are there", async () => {
  const { space, home, call } = releasedHome();
  expect(await call("memory_search", { query: "tea" })).toBe("colour: teal");
  expect(await call("kv_get", { key: "k" })).toBe('{"value":"v"}');
  const store = createStore(home);
  onTestFinished(store.close);
  expect(await store.records("plan").values("c923f49617b8")).toEqual([[{ text: "Paint", state: "pending" }]]);
  expect(await store.workflowSessions.load(space.path("wf/workflow.yaml"), "abc")).toEqual({ n: 1 });
});

test("a turn is undone", async () => {
  const { space } = releasedHome();
  expect((await cli(space, ["undo"])).stdout).toBe('Undid "Paint it".\nRestored: a.txt\n');
  expect(space.read("a.txt")).toBe("one\n");
  await cli(space, ["redo"]);
  expect(space.read("a.txt")).toBe("two\n");
});

test("so is one of the archive's second format, after a command that was killed", async () => {
  const { space } = releasedHome("undo-2.sql");
  space.put({ "c.txt": "new\n" });
  expect((await cli(space, ["undo"])).stdout).toContain("Not covered: whatever the turn's last call changed");
  expect((await cli(space, ["undo"])).stdout).toBe(
    'Undid "bash_exec".\nRestored: a.txt, d, d/b.txt, link\nRemoved: c.txt\n',
  );
  expect(space.sh("cat link d/b.txt")).toBe("one\ngone\n");
});

test("of the third format, an undone turn is redone, and both are undone, with a file that was kept in chunks", async () => {
  const { space } = releasedHome("undo-3.sql");
  space.put({ "c.txt": "new\n" });
  await cli(space, ["redo"]);
  expect(space.read("a.txt")).toBe("three\n");
  await cli(space, ["undo"]);
  expect((await cli(space, ["undo"])).stdout).toBe(
    'Undid "bash_exec".\nRestored: a.txt, big.bin, d, d/b.txt, link\nRemoved: c.txt\n',
  );
  expect([space.sh("cat link d/b.txt"), space.read("big.bin")]).toEqual(["one\ngone\n", "\0".repeat(200_000)]);
});

test("in the store's third format, a named session and its fork are found, and the fork resumes", async () => {
  const { space, call } = releasedHome("undo-3.sql", "store-3.sql");
  const [fork, first] = JSON.parse((await cli(space, ["sessions", "teal", "--json"])).stdout);
  expect([first.name, fork.forked_from]).toEqual(["fence", first.id]);
  const model = await scriptedModel();
  await cli(space, [...model.flags, "--resume", fork.id, "-p", "Again"]);
  const said = model.requests[0].messages.slice(1).map(({ content, tool_calls }) => content ?? tool_calls[0].id);
  expect(said.join("|")).toMatch(/Paint it\|c1\|[^|]*fence\.txt[^|]*\|It is teal\.\|.*Thanks\|Fine\.\|.*Again$/s);
  expect(await call("kv_get", { key: "k" })).toBe('{"value":"v"}');
});

test.each([2, 3])("a collection of format %i is searched, and grows with no passage embedded twice", async (format) => {
  const { space, call, project } = releasedHome();
  const embedder = await mockEmbedder();
  const cat = "The cat sleeps in the harbour.";
  space.configure(embedder.config);
  space.put({ "cat.md": `${cat}\n` });
  restore(space, `index/work-${project}/collections/pets.db`, `index-${format}.sql`);
  const best = async (query) => /The (cat|dog|car) [\w ]+\./.exec(await call("embedding_search", { query }))?.[0];
  expect([await best("puppy"), await best("harbour")]).toEqual(["The dog barks.", cat]);
  embedder.taken();
  await call("embedding_vectorize", { paths: ["cat.md"], texts: ["The car stalls."], collection: "pets" });
  expect(embedder.taken()).toEqual([expect.stringContaining("The car stalls.")]);
  expect(await best("engine")).toBe("The car stalls.");
});

test("a job and a task are read", async () => {
  const { keep, call, project } = releasedHome();
  const mark = "HANDLOOM_RUN_4a74fc74d2576259";
  const job = { version: 1, command: "echo ended", mark, startedAt: Date.now(), confined: true };
  const files = {
    "1.json": JSON.stringify(job),
    [`${mark}.stdout`]: "ended\n",
    [`${mark}.stderr`]: "",
    [`${mark}.exit`]: "0\n",
  };
  for (const [name, content] of Object.entries(files)) keep(`jobs/${project}/${name}`, content);
  expect(await call("bash_job_wait", { job_id: 1 })).toMatch(/^ended\njob 1: done, .*: echo ended$/);

  const usage = { input_tokens: 10, output_tokens: 1, cached_tokens: 0 };
  const task = { id: 1, agent: "general", title: "Count", state: "done", pid: 974, answer: "Three.", usage };
  keep(`tasks/${project}/1/task.json`, JSON.stringify({ version: 1, task }));
  expect(await call("tasks", { action: "list" })).toBe("Task 1 (general): done, 11 tokens. Count");
});

test("a project stays trusted, and its MCP server gets the saved login", async () => {
  const { space, keep, call } = releasedHome();
  const sent = [];
  const url = await serve(({ headers }, response) => {
    sent.push(headers.authorization);
    response.writeHead(500).end();
  });
  const [file, settings] = [space.path(".handloom/config.toml"), `[mcp.servers.shop]\nurl = "${url}"\n`];
  space.put({ [file]: settings });
  keep(`trusted/${sha256(`${file}\0${settings}`)}`, `${file}\n`);
  const login = {
    version: 1,
    redirectUrl: "http://127.0.0.1:43989/callback",
    client: { client_id: "c1", issuer: `${url}/` },
    tokens: { access_token: "a1", token_type: "bearer", expires_in: 3600, refresh_token: "r1", issuer: `${url}/` },
  };
  keep(`mcp-logins/${sha256(url)}.json`, JSON.stringify(login));
  await call("shop.price");
  expect(sent).toEqual(["Bearer a1"]);
});

import { readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { launch } from "../../../test/support/cli.js";
import { mockEmbedder } from "../../../test/support/embedder.js";
import { scratch } from "../../../test/support/scratch.js";
import { workspace } from "../../../test/support/toolbox.js";
import { openRuntime } from "../../runtime/runtime.js";

const PETS = { "cat.md": "\uFEFF\r\n\r\nThe cat sleeps.\r\nAll day.\r\n", "sub/dog.txt": "The dog barks." };
const MANY = Object.fromEntries(Array.from({ length: 150 }, (_, at) => [`${at}.txt`, `Note ${at}`]));

async function setUp(files = PETS, { intercept, ...options } = {}) {
  const server = await mockEmbedder(intercept);
  const space = await workspace({ files, config: server.config, ...options });
  const index = (args = { paths: ["."] }, more) =>
    space.call("embedding_vectorize", args, more).then(({ text }) => text);
  const search = (query, args = {}) => space.text("embedding_search", { query, limit: 1, ...args });
  return { ...space, server, index, search };
}

/** A second runtime in the same folder and home. */
async function reopen({ cwd, env }, options) {
  const runtime = await openRuntime({ cwd, env, ...options });
  onTestFinished(runtime.close);
  return async (name, args) => (await runtime.call(name, args)).text;
}

describe("indexing", () => {
  test("a folder's passages are found by meaning, with their file and line", async () => {
    const { index, search } = await setUp({
      ...PETS,
      ".gitignore": "*.log\n.gitignore",
      "x.log": "cat",
      "a.bin": "\0\0",
    });
    expect((await index({ path: "." })).split("\n")).toEqual([
      "Found 3 files: 3 new or changed, 0 removed.",
      "[Skipped 1 file: Not text: a.bin.]",
      "Embedded 2 passages with nomic-embed-text (ollama).",
      "The collection default has 2 passages from 2 sources.",
    ]);
    expect(await search("kitten")).toBe("[cat.md:3, score 1.00]\nThe cat sleeps.\nAll day.");
  });

  test("texts are kept once, and words decide between passages of one meaning", async () => {
    const { index, search, server } = await setUp({});
    const texts = ["car fault E1001", "car fault E1002", "car fault E1003", "car fault E1001", " "];
    expect(await index({ texts, collection: "Faults" })).toMatch(/faults has 3 passages from 3 sources\.$/);
    expect(server.taken()).toEqual(texts.slice(0, 3));
    for (const code of ["E1002", "E1003"])
      expect(await search(`engine "${code}" NEAR(`)).toMatch(`\ncar fault ${code}`);
  });

  test("only new text is embedded, and what is gone or newly ignored drops out", async () => {
    const [first, second] = ["cat ", "dog "].map((word) => word.repeat(150).trim());
    const { index, server, put, path } = await setUp({ ...PETS, "long.md": `# A\n${first}\n# B\n${second}`, x: "x" });
    await index();
    server.taken();
    expect(await index()).toMatch(/0 new or changed, 0 removed/);
    expect(await index({ paths: ["."], glob: "*.md" })).toMatch(/Found 2 files: 0 new or changed, 0 removed/);

    put({ "long.md": `# A\n${first}\n# B\n${second} car`, ".ignore": "x\n.ignore" });
    renameSync(path("cat.md"), path("moved.md"));
    rmSync(path("sub"), { recursive: true });
    expect(await index()).toMatch(/2 new or changed, 3 removed.*3 passages from 2 sources/s);
    expect(server.taken()).toEqual([`# B\n${second} car`]);
  });

  test.each([
    [{ paths: [""], texts: ["car"], backend: "", model: "" }, ["car"]],
    [{ paths: [], glob: "*.txt" }, ["a", "b", "c"]],
    [{ paths: ["*.txt"] }, ["a", "b", "c"]],
    [{ path: "sub/*.txt" }, ["b"]],
    [{ path: "sub/**/*.txt" }, ["b", "c"]],
  ])("%j indexes %j", async (args, texts) => {
    const { index, server } = await setUp({ "a.txt": "a", "sub/b.txt": "b", "sub/in/c.txt": "c", "sub/d.md": "d" });
    await index(args);
    expect(server.taken()).toEqual(texts);
  });

  test("a search leaves out a deleted file, and marks a changed one", async () => {
    const { index, search, put, path } = await setUp();
    await index();
    rmSync(path("cat.md"));
    put({ "sub/dog.txt": "The dog sings." });
    expect(await search("kitten")).toBe("[sub/dog.txt:1, score 0.01, changed since it was indexed]\nThe dog barks.");
  });

  test("a cancelled run keeps its vectors, and the next goes on from there", async () => {
    const stop = new AbortController();
    const { index, search, server } = await setUp(MANY, { intercept: (_, count) => count === 2 && !stop.abort() });
    expect(await index({ paths: ["."] }, { signal: stop.signal })).toMatch(/Cancelled/);
    expect(await search("note")).toMatch(
      /\n\[Indexing is unfinished, by 86 passages\. Run embedding_vectorize again\.]$/,
    );
    expect(await index()).toMatch(/0 new or changed.*Embedded 86 passages.*150 passages/s);
    expect(server.taken()).toEqual([...Object.values(MANY), "note"].sort());
  });

  test("after one process is killed, two more finish its work together", async () => {
    const server = await mockEmbedder((_, count) => count === 2 && killed.child.kill("SIGKILL"));
    const space = scratch({ ...MANY, ...PETS });
    space.configure(server.config);
    const call = (tool, args) => launch(space, ["call", tool, JSON.stringify(args)]);
    const killed = call("embedding_vectorize", { paths: ["."] });
    await killed.done;
    const finished = server.taken();

    const both = await Promise.all([1, 2].map(() => call("embedding_vectorize", { paths: ["."] }).done));
    for (const { stdout } of both) expect(stdout).toMatch(/has 152 passages from 152 sources/);
    const again = new Set(server.taken());
    expect([again.size, finished.filter((text) => again.has(text))]).toEqual([152 - 64, []]);
    expect((await call("embedding_search", { query: "puppy" }).done).stdout).toMatch(/^\[sub\/dog.txt:1, score 1.00/);
  });

  test("a search sees what another runtime has added since the last", async () => {
    const space = await setUp();
    await space.index();
    await space.search("engine");
    await (await reopen(space))("embedding_vectorize", { text: "A car." });
    expect(await space.search("engine")).toMatch(/\nA car\.$/);
  });
});

describe("what must stay private", () => {
  test("secrets reach neither the server nor the disk", async () => {
    const secret = "correct-horse-battery-9";
    const files = { "a.txt": `cat ${secret}`, "app/.env.local": "WORD=unknown-to-all" };
    const { index, search, server, home } = await setUp(files, { env: { SHOP_TOKEN: secret } });
    await index({ paths: ["."], texts: [`dog ${secret}`] });
    await search(`car ${secret}`);
    expect(server.taken()).toEqual(["car", "cat", "dog"].map((word) => `${word} [redacted:SHOP_TOKEN]`));
    const folder = join(home, ".handloom/index");
    const stored = readdirSync(folder, { recursive: true })
      .filter((name) => name.includes(".db"))
      .map((name) => readFileSync(join(folder, name), "latin1"))
      .join();
    expect(["SHOP_TOKEN", "horse", "unknown"].filter((word) => stored.includes(word))).toEqual(["SHOP_TOKEN"]);
  });

  test("a closed file is not indexed, even by name and with approval", async () => {
    const { index, server, configure, ...space } = await setUp(PETS, { deny: ["read_file:cat.md"] });
    await index();
    expect(server.taken()).toEqual(["The dog barks."]);
    expect(await index({ paths: ["cat.md"] })).toMatch(/^permission denied/);

    configure(`${server.config}[[rules]]\ntool = "read_file"\npattern = "cat.md"\nverdict = "ask"`);
    const approving = await reopen(space, { onAsk: () => true });
    expect(await approving("embedding_vectorize", { paths: ["cat.md"] })).toMatch(/cat.md is closed to reading, so/);
  });

  test("a rule that closes a domain keeps the text from its server", async () => {
    const { index, server } = await setUp(PETS, { deny: ["web_fetch:127.0.0.1"] });
    expect([await index(), server.requests]).toEqual([expect.stringMatching(/^permission denied/), []]);
  });

  test("a file that is closed later is not returned, and the next run removes it", async () => {
    const space = await setUp();
    await space.index();
    const call = await reopen(space, { deny: ["read_file:cat.md"] });
    expect(await call("embedding_search", { query: "cat" })).toBe("[sub/dog.txt:1, score 0.01]\nThe dog barks.");
    expect(await call("embedding_vectorize", { texts: ["A car."] })).toMatch(/2 passages from 2 sources/);
  });
});

describe("collections", () => {
  test("one refuses another model until it is rebuilt, and remembers its own", async () => {
    const { index, search, server } = await setUp();
    await index({ paths: ["."], model: "first" });
    const refusal = /^The collection default uses first \(ollama\), not second \(ollama\)\..*drop: true\.$/;
    expect(await index({ texts: ["car"], model: "second" })).toMatch(refusal);
    expect(await search("cat", { model: "second" })).toMatch(refusal);
    await search("cat");
    expect(server.requests.map(({ body }) => body.model)).toEqual(["first", "first"]);
    expect(await index({ texts: ["car"], model: "second", drop: true })).toMatch(/second.*has 1 passage from/s);
  });

  test("a model whose vectors have changed in size is refused", async () => {
    const intercept = (response, count) => count > 1 && response.end('{"embeddings":[[1,2]]}');
    const { index, search } = await setUp(PETS, { intercept });
    await index();
    for (const text of [await search("cat"), await index({ texts: ["car"] })]) expect(text).toMatch(/another model/);
  });

  test("a rebuild that cannot start loses nothing", async () => {
    const intercept = (response, count) => count === 2 && response.writeHead(404).end('{"error":"no such model"}');
    const { index, search } = await setUp(PETS, { intercept });
    await index();
    expect(await index({ paths: ["nowhere"], drop: true })).toMatch(/^nowhere does not exist/);
    expect(await index({ paths: ["."], model: "typo", drop: true })).toMatch(/^Ollama answered 404.*no such model/);
    expect(await search("kitten")).toMatch(/^\[cat.md/);
  });

  test("they are listed and dropped by tool and by command", async () => {
    const { index, search, text, runtime } = await setUp();
    const command = runtime.commands().find(({ name }) => name === "collections");
    for (const collection of ["a", "b"]) await index({ texts: ["cat"], collection });
    const list = ["a", "b"].map((name) => `${name}: 1 passage from 1 source, by nomic-embed-text (ollama)`).join("\n");
    expect([await text("embedding_search"), (await command.run("")).text]).toEqual([list, list]);
    expect(await search("cat", { collection: "c" })).toBe(`There is no collection c.\n${list}`);
    expect(await index({ collection: "A", drop: true })).toBe("Dropped the collection a.");
    expect(await command.run("drop b")).toEqual({ text: "Dropped the collection b." });
    expect(await text("embedding_search")).toMatch(/^This folder has no collections/);
  });

  test.each([
    [{}, /^There is nothing to index/],
    [{ texts: ["a"], collection: "../x" }, /^Name a collection with/],
    [{ texts: ["a"], backend: "local", model: "some/repo" }, /^The local model is Xenova/],
    [{ texts: ["a"], model: "text-embedding-3-small" }, /^OpenAI needs a key. Set OPENAI_API_KEY/],
    [{ texts: ["a"], backend: "local" }, /^Hugging Face refused Xenova/],
  ])("%j is refused", async (args, message) => {
    const { index } = await setUp({}, { deny: ["web_fetch:api.openai.com"], onAsk: () => true });
    expect(await index(args)).toMatch(message);
  });
});

describe("hosted models", () => {
  const google = (taskType) => ({
    model: "models/gemini-embedding-001",
    taskType,
    content: { parts: [{ text: "puppy" }] },
  });

  test.each([
    ["openai", "/embeddings", "Bearer key-of-openai", { model: "text-embedding-3-small", input: ["puppy"] }],
    [
      "google",
      "/models/gemini-embedding-001:batchEmbedContents",
      "key-of-google",
      { requests: [google("RETRIEVAL_QUERY")] },
    ],
    ["ollama", "/api/embed", undefined, { model: "nomic-embed-text", input: ["puppy"] }],
  ])("%s", async (backend, url, key, body) => {
    const { origin, requests } = await mockEmbedder();
    const env = { OPENAI_API_KEY: "key-of-openai", GOOGLE_API_KEY: "key-of-google", OLLAMA_HOST: origin };
    const config = `[services.openai]\nbase_url = "${origin}"\n[services.google]\nbase_url = "${origin}"`;
    const { text } = await workspace({ env, config, onAsk: () => true });
    await text("embedding_vectorize", { texts: ["cat", "dog", "car"], backend });
    expect(await text("embedding_search", { query: "puppy", limit: 1 })).toMatch(/^\[text:\w+:1, score 1.00\]\ndog$/);
    expect(requests.at(-1)).toEqual({ url, key, body });
  });

  test.each([{ backend: "openai" }, { model: "text-embedding-3-small" }, { model: "gemini-embedding-001" }])(
    "%j asks first, but not for a collection that has it",
    async (choice) => {
      const { origin, requests } = await mockEmbedder();
      const env = { OPENAI_API_KEY: "key-of-openai", GOOGLE_API_KEY: "key-of-google" };
      const config = `[services.openai]\nbase_url = "${origin}"\n[services.google]\nbase_url = "${origin}"`;
      const space = await workspace({ env, config });
      const add = (more) => space.text("embedding_vectorize", { texts: ["cat"], ...choice, ...more });
      const denied = expect.stringMatching(/^permission denied.*uploads the text to/);
      expect([await add(), await add({ drop: true }), requests]).toEqual([denied, denied, []]);

      await (await reopen(space, { onAsk: () => true }))("embedding_vectorize", { texts: ["dog"], ...choice });
      expect(await add()).toMatch(/has 2 passages/);
      expect(await add({ drop: true })).toMatch(/has 1 passage/);
      expect(await add({ collection: "other" })).toEqual(denied);
    },
  );

  test("a collection of the user's own server asks before it turns to the vendor", async () => {
    const { origin } = await mockEmbedder();
    const vendor = await mockEmbedder();
    const space = await workspace({ config: `[embedding]\nmodel = "m"\nbase_url = "${origin}"` });
    await space.text("embedding_vectorize", { texts: ["cat"] });
    space.configure(`[services.openai]\nbase_url = "${vendor.origin}"`);
    const answer = await (await reopen(space))("embedding_search", { query: "cat" });
    expect([answer, vendor.requests]).toEqual([expect.stringMatching(/uploads the text to openai/), []]);
  });

  test("an unknown key does not get a search past the collection's model", async () => {
    const { index, search } = await setUp();
    await index();
    expect(await search("cat", { model: "second", drop: true })).toMatch(/^The collection default uses nomic/);
  });

  test.each(['backend = "openai"', ""])(
    "a server of the user's own gets the text, and its own key: %s",
    async (backend) => {
      const { origin, requests } = await mockEmbedder();
      const config = `[embedding]\n${backend}\nmodel = "m"\nbase_url = "${origin}/v1/"\napi_key_env = "LAB"`;
      const { text } = await workspace({ env: { OPENAI_API_KEY: "key-of-openai", LAB: "key-of-lab" }, config });
      await text("embedding_vectorize", { texts: ["cat"] });
      expect(requests).toEqual([
        { url: "/v1/embeddings", key: "Bearer key-of-lab", body: { model: "m", input: ["cat"] } },
      ]);
    },
  );

  test("a text that Ollama finds too long is halved until it fits, and the others stay whole", async () => {
    const intercept = (response) =>
      server.requests.at(-1).body.input.some((text) => text.length > 12) &&
      response.writeHead(400).end('{"error":"the input length exceeds the context length"}');
    const { index, server } = await setUp({}, { intercept });
    expect(await index({ texts: ["東京".repeat(20), "A cat."] })).toMatch(/^Embedded 2 passages/);
    expect(server.taken()).toEqual(["A cat.", "東京".repeat(5)]);
  });

  test.each(["{}", '{"embeddings":[[1]]}', '{"embeddings":[[1],[null]]}'])("the reply %s is refused", async (reply) => {
    const { index } = await setUp(PETS, { intercept: (response) => response.end(reply) });
    expect(await index()).toBe("Ollama failed: its reply does not hold a vector for each text.");
  });
});

test("a damaged collection is kept aside and made anew, and the result says so", async () => {
  const { index, search, sh } = await setUp();
  await index();
  sh("cd ~/.handloom/index/*/collections && rm default.db* && seq 9999 > default.db");
  expect(await index()).toMatch(/^Found 2 files: 2 new.*was damaged, and is kept in \S+default\.db\.damaged/s);
  expect(await search("cat")).toContain("The cat sleeps.");
});

test("a document's text after a NUL is indexed too", async () => {
  const cells = [{ cell_type: "markdown", source: "before\0walrus" }];
  const ws = await workspace({ files: { "n.ipynb": JSON.stringify({ nbformat: 4, metadata: {}, cells }) } });
  expect(await ws.text("search_local", { query: "walrus", ranked: true })).toContain("walrus");
  expect(await ws.text("search_local", { query: "before", ranked: true })).toContain("walrus");
});

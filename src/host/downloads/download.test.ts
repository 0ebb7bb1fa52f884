import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { mockHub, recorder } from "../../../test/support/hub.js";
import { scratch } from "../../../test/support/scratch.js";
import { download } from "./download.js";
import { listFiles } from "./hub.js";

const WEIGHTS = "0123456789".repeat(100);

async function setUp(deliver = undefined, env = {}) {
  const hub = await mockHub({ "acme/tiny": { "tiny.gguf": WEIGHTS } }, deliver);
  const box = scratch({}, { HF_ENDPOINT: `${hub.origin}/`, ...env });
  const settings = await box.settings();
  const [file] = await listFiles("acme/tiny", { env: settings.env, signal: recorder().signal });
  const folder = join(settings.home, "models/acme/tiny");
  return {
    hub,
    box,
    folder,
    file,
    fetch: (listener = recorder()) => download(file, settings, listener),
    kept: () => readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), "utf8")]),
    ranges: () => hub.requests.filter(({ host }) => host === "storage").map(({ range }) => range),
  };
}

test("reports progress, and shows the token to the hub alone", async () => {
  const { hub, fetch, kept } = await setUp(undefined, { HF_TOKEN: "hf_dummy" });
  const listener = recorder();
  await fetch(listener);
  expect(kept()).toEqual([["tiny.gguf", WEIGHTS]]);
  expect(listener.events.map(({ text, progress }) => [text, progress])).toEqual([
    ["Downloading acme/tiny/tiny.gguf (1 KB)", { done: 0, total: 1000 }],
    ["Downloading acme/tiny/tiny.gguf (1 KB)", { done: 1000, total: 1000 }],
  ]);
  expect(hub.requests.map(({ host, authorization }) => [host, authorization])).toEqual([
    ["hub", "Bearer hf_dummy"],
    ["hub", "Bearer hf_dummy"],
    ["storage", undefined],
  ]);
});

test("resumes a download that broke off", async () => {
  const { fetch, kept, ranges } = await setUp((response, bytes) => response.end(bytes.subarray(0, 600)));
  await expect(fetch()).rejects.toThrow(
    "The download of tiny.gguf stopped: the connection closed early. Run again to resume it.",
  );
  await fetch();
  expect(ranges()).toEqual([undefined, "bytes=600-"]);
  expect(kept()).toEqual([["tiny.gguf", WEIGHTS]]);
});

test("keeps what a cancelled download had received", async () => {
  const { fetch, kept } = await setUp((response, bytes) =>
    bytes.length === 1000 ? response.write(bytes.subarray(0, 300)) : response.end(bytes),
  );
  const listener = recorder();
  const cancelled = fetch(listener);
  await expect.poll(() => kept()[0][1].length).toBe(300);
  listener.cancel();
  await expect(cancelled).rejects.toThrow(/^cancelled$/);
  await fetch();
  expect(kept()).toEqual([["tiny.gguf", WEIGHTS]]);
});

test("takes over from a process that died", async () => {
  const { box, folder, fetch, kept, ranges } = await setUp();
  const deadPid = box.sh("echo $$").trim();
  box.put({ [join(folder, `tiny.gguf.${deadPid}-abcd.part`)]: WEIGHTS.slice(0, 250) });
  await fetch();
  expect(ranges()).toEqual(["bytes=250-"]);
  expect(kept()).toEqual([["tiny.gguf", WEIGHTS]]);
});

test("starts over when the server ignores the range", async () => {
  const { box, folder, fetch, kept } = await setUp((response, _, whole) => response.writeHead(200).end(whole));
  box.put({ [join(folder, "tiny.gguf.0-abcd.part")]: WEIGHTS.slice(0, 250) });
  await fetch();
  expect(kept()).toEqual([["tiny.gguf", WEIGHTS]]);
});

test.each([
  ["other bytes", "x".repeat(1000)],
  ["more bytes", `${WEIGHTS}x`],
])("deletes a file that arrives with %s", async (_, sent) => {
  const { fetch, kept } = await setUp((response) => response.end(sent));
  await expect(fetch()).rejects.toThrow("tiny.gguf does not match the hub's checksum, so it was deleted.");
  expect(kept()).toEqual([]);
});

test("checks a small file against its git object id", async () => {
  const { box, file, fetch, kept } = await setUp();
  box.put({ copy: WEIGHTS });
  Object.assign(file, { isLarge: false, hash: box.sh("git hash-object copy").trim() });
  await fetch();
  expect(kept()).toEqual([["tiny.gguf", WEIGHTS]]);
});

test("a second download waits for the first", async () => {
  const { fetch, kept, ranges } = await setUp();
  const second = recorder();
  await Promise.all([fetch(), fetch(second)]);
  expect(second.texts()).toEqual(["Waiting for another process that is fetching tiny.gguf."]);
  expect(ranges()).toEqual([undefined]);
  expect(kept()).toEqual([["tiny.gguf", WEIGHTS]]);
});

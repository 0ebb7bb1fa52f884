import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { cli } from "../../../test/support/cli.js";
import { scratch } from "../../../test/support/scratch.js";
import { respond, workflowFiles, workflowSpace } from "../../../test/support/workflows.js";

test("a tool's result is fresh, whole and data", async () => {
  const space = await workflowSpace({
    save: { tool: { name: "kv_set", with: { key: "cursor", value: "{{ get('at') }}" } } },
    load: { requires: ["save"], tool: { name: "kv_get", with: { key: "cursor" } } },
    long: { tool: { name: "bash_exec", with: { command: "seq 30000" } } },
    out: respond(["{{ load.data.value }}", "{{ len(split(trim(long.text), '\\n')) }}"], ["load", "long"]),
  });
  expect(await space.output({ at: "page-316" })).toEqual(["page-316", 30_000]);
});

test("a failed call fails its resource, and a denied one is past onError", async () => {
  const read = (file_path) => ({
    tool: { name: "read_file", with: { file_path } },
    onError: { action: "continue", fallback: "spare" },
  });
  expect(await (await workflowSpace({ out: read("none") })).output()).toBe("spare");
  await expect((await workflowSpace({ out: read("none") }, { deny: ["read_file"] })).output()).rejects.toThrow(
    "a rule denies",
  );
});

test("the wait for an answer does not count against the timeout", async () => {
  const out = { tool: { name: "kv_set", with: { key: "a", value: "b" }, timeout: "1s" } };
  const space = await workflowSpace(
    { out },
    { permission: "ask", allow: ["w"], config: '[[rules]]\ntool = "kv_set"\nverdict = "ask"' },
  );
  expect((await space.call("w", {}, { ask: () => sleep(1200, true) })).ok).toBe(true);
  expect(space.events.filter(({ type }) => type === "ask")).toHaveLength(1);
});

test.for([
  [{ tool: { name: "list_files" } }, false],
  [{ tool: { name: "bash_exec", with: { command: "touch made" } } }, true],
  [{ before: [{ exec: { command: "touch made" } }], apiResponse: { response: "done" } }, true],
])("a run of %j has undo copy the workspace: %s", async ([resource, isCopied]) => {
  const space = scratch(workflowFiles("w", { out: resource }));
  expect((await cli(space, ["run", "w", "--input", "{}"])).code).toBe(0);
  expect([space.has("../home/.handloom/undo"), space.has("made")]).toEqual([isCopied, isCopied]);
  await cli(space, ["undo"]);
  expect(space.has("made")).toBe(false);
});

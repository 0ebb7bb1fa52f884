import { expect, test } from "vitest";
import { cli } from "../../../../test/support/cli.js";
import { scratch } from "../../../../test/support/scratch.js";
import { respond, workflowFiles } from "../../../../test/support/workflows.js";

test("every fault has its file, its line and a suggestion", async () => {
  const box = scratch({
    ...workflowFiles("a", { first: respond(1), out: respond(2, ["frist"]) }),
    ...workflowFiles("b", { out: { telephony: { action: "say" } } }),
  });
  const { code, stdout } = await cli(box, ["validate", "."]);
  expect([code, ...stdout.split("\n")]).toEqual([
    1,
    expect.stringMatching(/^a\/resources\/out\.yaml:3: error: .*frist.* Did you mean first\?$/),
    expect.stringMatching(/^b\/resources\/out\.yaml:\d: warning: Handloom has no telephony resources/),
    "1 error, 1 warning. Loaded 1 workflow, 0 agencies, 0 components.",
    "",
  ]);
  expect((await cli(box, ["validate", "b"])).code).toBe(0);
});

test("a path with nothing in it, or that does not exist, says so", async () => {
  const box = scratch();
  const said = (text) => expect.stringContaining(text);
  expect(await cli(box, ["validate", "."])).toMatchObject({ code: 1, stdout: said("nothing to check in .") });
  expect(await cli(box, ["validate", "nope"])).toMatchObject({ code: 2, stderr: said("nope does not exist") });
});

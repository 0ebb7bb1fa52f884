import { expect, test } from "vitest";
import { agent } from "../../../test/support/agent.js";
import { calling } from "../../../test/support/scripted-model.js";
import { reviewChanges, undoForUser } from "./index.js";

const running = (command) => [calling("bash_exec", { command }), "Done."];

async function afterTwoTurns() {
  const ws = await agent(
    [
      ...running("seq 300 > src/long.txt; rm gone; echo two > a; touch passing"),
      ...running("echo three > a; rm passing; chmod 755 tool; printf 'a\\0' > blob; ln -s a link"),
    ],
    { files: { a: "one\n", gone: "bye\n", tool: "x\n", "src/keep": "" } },
  );
  await ws.run();
  await ws.run();
  const { host } = ws.runtime;
  const session = ws.session.conversation.id;
  const turns = (await host.store.transcripts.prompts(session)).map(({ turn }) => turn);
  return { host, turns, review: (more = {}) => reviewChanges(host, { session, ...more }) };
}

const outline = ({ files }) => files.map(({ path, status, notes }) => [path, status, ...notes].join(" "));

test("a session's diff goes from each file's first state to its last, whole", async () => {
  const { review } = await afterTwoTurns();
  const all = await review();
  expect(outline(all)).toEqual([
    "a modified",
    "blob added binary",
    "gone deleted",
    "link added a link",
    "src/long.txt added",
    "tool modified mode 644 → 755",
  ]);
  expect(all.files[0].diff).toBe("@@ -1,1 +1,1 @@\n-one\n+three");
  expect((await review({ paths: ["src"] })).files).toMatchObject([
    { added: 300, diff: expect.stringMatching(/\+300$/) },
  ]);
});

test("an undone turn leaves the session's diff, and its own says that it is undone", async () => {
  const { host, turns, review } = await afterTwoTurns();
  await undoForUser(host);
  expect(outline(await review({ namesOnly: true }))).toEqual([
    "a modified",
    "gone deleted",
    "passing added",
    "src/long.txt added",
  ]);
  expect(await review({ turn: turns[1], paths: ["a"] })).toMatchObject({
    files: [{ diff: "@@ -1,1 +1,1 @@\n-two\n+three" }],
    undone: [turns[1]],
  });
});

import { expect, test } from "vitest";
import { agent, expectValid, turnOf } from "../../../test/support/agent.js";
import { calling } from "../../../test/support/scripted-model.js";
import { openSession } from "../../runtime/session.js";

const refusal = (_, response) => void response.writeHead(400).end('{"error":{"message":"Not this"}}');
const read = (file_path) => calling("read_file", { file_path });

/** A backend that refuses any request with "poison" in it, once `isStrict` says so. */
function fussy(replies, isStrict = () => true) {
  const left = [...replies];
  const script = (request) =>
    isStrict() && JSON.stringify(request).includes("poison") ? refusal : (left.shift() ?? "done");
  return agent(script, { files: { good: "fine", bad: "poison" } });
}

test("a result that is refused is withheld, for good, and the user is told", async () => {
  const { run, model, runtime } = await fussy([read("good"), read("bad")]);
  const { events, end } = await run();
  expect([end.stop_reason, model.results()]).toEqual([
    "done",
    ["1| fine", expect.stringMatching(/^\[Withheld.*spill:/)],
  ]);
  expect(events.filter(({ type }) => type === "notice")).toMatchObject([
    { text: expect.stringMatching(/Not this\)\. It goes on without the newest results/) },
  ]);
  const sent = model.requests.length;
  await turnOf(await openSession(runtime, { continue: true }));
  expect(model.requests.length).toBe(sent + 1);
});

test.each([
  ["an old result", read("bad")],
  ["an old call", calling("calculator", { expression: "poison" })],
])("%s that is refused only now is withheld", async (_, call) => {
  let isStrict = false;
  const { run, model } = await fussy([call], () => isStrict);
  await run();
  isStrict = true;
  expect((await run()).end.stop_reason).toBe("done");
  expectValid(model.requests.at(-1));
});

test("a prompt that is refused fails its own turn only", async () => {
  const { run } = await fussy([]);
  expect([(await run("poison")).end.stop_reason, (await run()).end.stop_reason]).toEqual(["error", "done"]);
});

test("a refusal that nothing cures leaves the history as it was", async () => {
  const { run, session } = await agent((_, index) => (index === 0 ? read("good") : refusal), {
    files: { good: "fine" },
  });
  expect((await run()).end.error).toContain("Not this");
  expect(session.conversation.messages().at(-1).text).toBe("1| fine");
});

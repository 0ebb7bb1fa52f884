import { expect, test } from "vitest";
import { offers, request, round, user } from "../../../../test/support/small-model.js";
import { workspace } from "../../../../test/support/toolbox.js";
import { recorder } from "../../../../test/support/wire.js";
import { offersFor } from "./calls.js";
import { plainReply } from "./reply.js";

/** A model that writes these drafts in turn, a character at a time. `allowed` is what each draft's grammar left open. */
async function replyTo(messages, drafts, some = offers) {
  const [listener, allowed, temperatures] = [recorder(), [], []];
  const reply = await plainReply(some, messages.flat(), listener, async ({ grammar, temperature, onText }) => {
    allowed.push(grammar.split("\n")[0].match(/Answer|(?<=Call: )\w+/g));
    temperatures.push(temperature);
    const text = drafts[allowed.length - 1] ?? drafts.at(-1);
    for (let length = 1; length <= text.length; length++) onText(text.slice(0, length));
    return { text, truncated: false };
  });
  return { ...reply, allowed, temperatures, shown: listener.all("text").join(""), warnings: listener.all("notice") };
}

const read = (text) => round("read_file", { file_path: "a.txt" }, text);
const failure = (text) => round("bash_exec", { command: text }, text, false);
const CALL = 'Call: calculator("2 + 3")';

test.each([
  ["a result", [user("Go."), read("x")], true],
  ["a failure", [user("Go."), failure("no such file")], false],
  ["a search that found nothing", [user("Go."), round("search_local", { query: "q" }, "No matches.")], false],
  ["a denial", [user("Fix a.txt"), failure("permission denied: no.")], true],
  ["three failures", [user("Go."), ...["a", "b", "c"].map(failure)], true],
  ["only reading a file that was to change", [user("Please fix a.txt"), read("x")], false],
  ["changing it", [user("Fix a.txt"), round("write_file", { file_path: "a.txt", content: "y" }, "Wrote")], true],
  ["no call, where the prompt says which is due", [user("Copy a.txt to b.txt")], false],
  ["an order that names no file", [user("Write a poem.")], true],
])("after %s, whether a small model may answer", async (_, messages, mayAnswer) => {
  expect((await replyTo(messages, [CALL])).allowed[0].includes("Answer")).toBe(mayAnswer);
});

test.each([
  ["What is in a.txt?", false],
  ["Open a.txt and tell me its title", false],
  ["What is wrong with a.txt? Fix it.", true],
  ["Put how long it took in a.txt", true],
  ["Was steht in a.txt?", true],
])("whether %j lets it write", async (prompt, mayWrite) => {
  expect((await replyTo([user(prompt)], [CALL])).allowed[0].includes("write_file")).toBe(mayWrite);
});

test.each([
  ["a number that no result has", "Sum up a.txt", "It is 6."],
  ["a change that was not made", "a.txt is wrong.", "I fixed it."],
])("an answer with %s is dropped unseen, for a call", async (_, prompt, answer) => {
  const { calls, shown, allowed } = await replyTo([user(prompt), read("2\n3")], [`Answer: ${answer}`, CALL]);
  expect([calls[0].name, shown, allowed[1].includes("Answer")]).toEqual(["calculator", "", false]);
});

test.each([
  ["Copy a.txt to b.txt", ["bash_exec", "mine"]],
  ["Make a new folder for the logs", ["bash_exec", "mine"]],
  ["What files import left-pad?", ["search_local", "mine"]],
  ["Show me the current directory", ["list_files", "mine"]],
  ["Remove lodash.js from the list in a.txt", offers.map(({ name }) => name)],
])("the tools for a first call on %j", async (prompt, tools) => {
  expect((await replyTo([user(prompt)], [CALL])).allowed[0].filter((name) => name !== "Answer")).toEqual(tools);
});

test("after a write to a file that it has not read, it can only read", async () => {
  const args = { file_path: "a.txt", content: "new" };
  const { text } = await (await workspace({ files: { "a.txt": "old" } })).call("write_file", args);
  const { allowed } = await replyTo([user("Add new to a.txt"), round("write_file", args, text, false)], [CALL]);
  expect(allowed[0]).toEqual(["read_file", "mine"]);
});

test("an answer that leaves out what a command printed is drafted again, to start with that", async () => {
  const messages = [user("How full is the disk?"), round("bash_exec", { command: "df" }, "used 81%")];
  const { shown, allowed } = await replyTo(messages, ["Answer: It is used.", "Answer: The command printed 81%."]);
  expect([shown, allowed[1]]).toEqual(["The command printed 81%.", ["Answer"]]);
});

test("when it cannot try again, such an answer comes with a warning", async () => {
  const reply = await replyTo([user("Fix a.txt"), failure("permission denied: no.")], ["Answer: I fixed it."]);
  expect(reply).toMatchObject({ shown: "I fixed it.", warnings: [expect.stringContaining("but it did not")] });
});

test.each([
  ["rounds a result, or groups its digits", [user("Look."), read("12345.678")], "About 12,345.68, or 12346."],
  ["comes from what it knows", [user("When did the Berlin Wall fall?")], "In 1989."],
  ["repeats an earlier turn's result", [user("Look."), read("77"), user("And in a.txt?")], "Still 77."],
])("an answer that %s stands", async (_, messages, text) => {
  expect(await replyTo(messages, [`Answer: ${text}`, CALL])).toMatchObject({ text, shown: text, warnings: [] });
});

test("a file that is written as it was is drafted again, less timidly, and not for ever", async () => {
  const { calls, temperatures } = await replyTo(
    [user("Fix a.txt"), read("x")],
    ['Call: write_file("a.txt")\n```\nx\n```'],
  );
  expect([calls.length, temperatures]).toEqual([1, [undefined, 0.8, 0.8]]);
});

test("a look that was just taken is drafted again without its tool", async () => {
  const { allowed, text } = await replyTo([user("Look."), read("x")], ['Call: read_file("a.txt")', "Answer: x"]);
  expect([allowed[1].includes("calculator"), allowed[1].includes("read_file"), text]).toEqual([true, false, "x"]);
});

test("a larger model's first draft stands, and it must answer once it goes round within a turn", async () => {
  const all = offersFor(request, false);
  const first = await replyTo([user("Fix a.txt"), read("x")], ["Answer: I fixed 6.", CALL], all);
  const circling = await replyTo([user("Go."), read("x"), read("x")], ["Answer: x"], all);
  const anew = await replyTo([user("Go."), read("x"), user("Go."), read("x")], ["Answer: x"], all);
  expect([first.text, circling.allowed[0], anew.allowed[0].length > 1]).toEqual(["I fixed 6.", ["Answer"], true]);
});

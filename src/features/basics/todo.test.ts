import { expect, test } from "vitest";
import { workspace } from "../../../test/support/toolbox.js";

test("takes other agents' shapes, and hands the plan to the screen", async () => {
  const ws = await workspace();
  const { text, details } = await ws.callFully("TodoWrite", {
    todos: [{ content: "Read", status: "completed" }, "Fix"],
  });
  expect(text).toBe("Plan saved: 1 of 2 done.");
  expect(details.plan).toEqual([
    { text: "Read", state: "done" },
    { text: "Fix", state: "pending" },
  ]);
});

test("doubts a leap in confidence", async () => {
  const ws = await workspace();
  await ws.call("todo", { items: [{ text: "Fix", confidence: 30 }] });
  expect(await ws.text("todo", { items: [{ text: "Fix", confidence: 95 }] })).toMatch(/Confidence in "Fix" jumped/);
});

import { expect, test } from "vitest";
import { createOutput } from "./output.js";

test("the end of the output counts the lines before it", () => {
  const output = createOutput(String);
  output.add("a\nb\nc\n");
  expect(output.unread(2)).toBe("[1 earlier line]\nb\nc");
  output.add("d");
  expect([output.unread(2), output.tail(2), output.tail(4)]).toEqual(["d", "[2 earlier lines]\nc\nd", "a\nb\nc\nd"]);
});

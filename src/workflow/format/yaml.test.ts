import { expect, test } from "vitest";
import { parseYaml } from "./yaml.js";

function read(text) {
  const faults = [];
  return parseYaml(text, "a.yaml", faults)?.value ?? faults.map(({ line, message }) => `${line}: ${message}`);
}

test.each([
  ["with a language", "```yaml\na: |\n  ```\n  x\n  ```\n```\n"],
  ["of tildes, after an empty line", "\n~~~~\na: |\n  ```\n  x\n  ```\n~~~~"],
  ["that is never closed", "```\na: |\n  ```\n  x\n  ```\n"],
])("reads a file in a code fence %s", (_, text) => expect(read(text)).toEqual({ a: "```\nx\n```\n" }));

test("a fault in a fenced file has the file's line", () => {
  expect(read("\n```yaml\na: 1\na: 2\n```")).toEqual(["4: The key a appears twice. Remove one."]);
});

test.each([
  ["in the indentation", "a:\n\u00a0\u00a0b: 1\n"],
  ["after a colon", "a: 1\nb:\u00a02\n"],
  ["before a colon", "a: 1\nb\u00a0: 2\n"],
  ["after a dash", "a:\n  -\u00a0b\n"],
  ["in a block's indentation", "a: |\n\u00a0\u00a0text\nb: 1"],
])("names a no-break space %s", (_, text) => {
  expect(read(text)).toEqual([expect.stringMatching(/^2: This line has a no-break space \(U\+00A0\)/)]);
});

test.each([
  ["a:\n\tb: 1\n\tc: 2", /^2: This line is indented with a tab/],
  ["a: 1\nb: Note: this", /^2: A value holds a colon/],
  ["a: 1\nb:2\nc: 3", /^2: This line is not `key: value`/],
  ["a: 1\n---\nb: 2", /^2: A second YAML document/],
])("explains %j in plain words", (text, message) => expect(read(text)[0]).toMatch(message));

test("a no-break space within a value stays", () => {
  const text = 'a: 5\u00a0kg\nb: |\n  Note\u00a0: x\n  \u00a0y\nc: "\u00a0"\nd:\n  - 5\u00a0kg';
  expect(read(text)).toEqual({ a: "5\u00a0kg", b: "Note\u00a0: x\n\u00a0y\n", c: "\u00a0", d: ["5\u00a0kg"] });
});

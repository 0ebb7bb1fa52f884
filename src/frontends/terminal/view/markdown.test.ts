import fc from "fast-check";
import { expect, test } from "vitest";
import { markdownStream, reasoningStream } from "./markdown.js";

const PARAGRAPH = "Some **bold words** and `code` go on and on. ".repeat(12).trim();
const SAMPLE = `Title
=====

${PARAGRAPH}

1. First, with **emphasis
over two lines**:
    \`\`\`sh
    echo "a line of code that is longer than the window stays whole"
    \`\`\`
    Then this.
2. ${PARAGRAPH}

| a | b |
|---|---|
| 1 | 2 |

[1]: https://example.com`;

function rowsOf(makeStream, text, sizes = [text.length]) {
  const stream = makeStream(() => 40);
  const rows = [];
  for (let at = 0, index = 0; at < text.length; index++) {
    const size = sizes[index % sizes.length];
    rows.push(...stream.push(text.slice(at, at + size)));
    at += size;
  }
  return [...rows, ...stream.end()];
}

test("draws lists, code and tables", () => {
  const text = rowsOf(markdownStream, SAMPLE).join("\n");
  expect(text).toContain("  1. First, with emphasis\n     over two lines:\n      ```sh\n");
  expect(text).toContain(
    '"a line of code that is longer than the window stays whole"\n      ```\n      Then this.\n  2. Some',
  );
  expect(text).toContain("  │ 1 │ 2 │\n  └───┴───┘\n\n  [1]: https://example.com");
});

test.each([markdownStream, reasoningStream])("the rows do not depend on how the text arrives (%#)", (makeStream) => {
  const whole = rowsOf(makeStream, SAMPLE);
  const sizes = fc.array(fc.integer({ min: 1, max: 60 }), { minLength: 1 });
  fc.assert(
    fc.property(sizes, (each) => void expect(rowsOf(makeStream, SAMPLE, each)).toEqual(whole)),
    { seed: 1, numRuns: 25 },
  );
});

test.each([
  ["a paragraph", PARAGRAPH],
  ["lines", "line\n".repeat(5000)],
  ["a list", "- item\n".repeat(5000)],
  ["code", `\`\`\`js\n${"let a;\n".repeat(5000)}`],
])("only a few rows of %s stay live", (_name, text) => {
  const stream = markdownStream(() => 40);
  stream.push(text);
  expect(stream.preview().length).toBeLessThanOrEqual(2);
});

test("a long table comes in parts under its heading, loses no row, and keeps only its newest rows live", () => {
  const stream = markdownStream(() => 40);
  const numbers = Array.from({ length: 5000 }, (_, index) => String(index));
  const early = stream.push(`| head |\n|---|\n${numbers.map((number) => `| ${number} |\n`).join("")}`);
  expect(stream.preview().join("\n").match(/\w+/g)).toEqual(["head", "4996", "4997", "4998", "4999"]);
  const cells = [...early, ...stream.end()].join("\n").match(/\w+/g);
  expect(early.length).toBeGreaterThan(8000);
  expect(cells.filter((cell) => cell !== "head")).toEqual(numbers);
});

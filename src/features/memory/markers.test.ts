import { expect, test } from "vitest";
import { markedFacts } from "./feature.js";

test.each([
  "[MEMORY: db] Postgres",
  "Noted.\r\n[MEMORY: db] Postgres\r\nBye.",
  "  [memory:db]Postgres  ",
  "[MEMORY: db] MySQL\n[MEMORY: db] Postgres",
  "```sh\nls\n```\n[MEMORY: db] Postgres",
  "```inline``` code\n[MEMORY: db] Postgres",
])("finds the fact in %j", (reply) => {
  expect(markedFacts(reply)).toEqual([{ key: "db", value: "Postgres" }]);
});

test.each([
  "Write [MEMORY: k] v to save.",
  "> [MEMORY: k] v",
  "    [MEMORY: k] v",
  "[MEMORY: k]  \nv",
  "```\n[MEMORY: k] v\n```",
  "~~~text\r\n[MEMORY: k] v",
  "````\n```\n[MEMORY: k] v\n```\n````",
  "```\n~~~\n```js\n[MEMORY: k] v\n```",
  "```\n> ```\n[MEMORY: k] v\n```",
  "```\n    ```\n[MEMORY: k] v\n```",
  "1. ```\n   [MEMORY: k] v\n   ```",
])("finds none in %j", (reply) => {
  expect(markedFacts(reply)).toEqual([]);
});

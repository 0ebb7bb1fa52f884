import { expect, test } from "vitest";
import { encoder } from "./model.js";

test.each([
  ["claude-sonnet-4-20250514", "enabled"],
  ["claude-haiku-4-5", "enabled"],
  ["claude-opus-4-5-20251101", "enabled"],
  ["claude-sonnet-4-6", "adaptive"],
  ["claude-opus-5", "adaptive"],
])("thinking on %s is %s", (name, type) => {
  const request = { system: "", messages: [], tools: [], thinking: "high", maxOutputTokens: 10 };
  const { thinking, max_tokens } = JSON.parse(Buffer.concat(encoder({ backend: "anthropic", name })(request)));
  expect([thinking.type, max_tokens]).toEqual([type, 20_010]);
});

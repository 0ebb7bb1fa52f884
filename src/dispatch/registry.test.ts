import { expect, test } from "vitest";
import { means } from "./registry.js";

const tool = { name: "shop__buy_it_1a2b3c", label: "shop.buy.it" };

test.each([
  ...["shop.buy.it", "shop.*", "mcp__shop", "mcp__shop__*", "mcp__shop__buy.it", "cat | shop.*"].map((name) => [
    name,
    true,
  ]),
  ...["shop", "mcp__sho", "mcp__shop__buy", "mcp__mail__*", "cat,ls"].map((name) => [name, false]),
])("whether %s means an MCP tool: %s", (name, isMeant) => {
  expect(means(name, tool)).toBe(isMeant);
});

import type { Fact } from "../../../host/store/memory.js";

/** Four spaces or a tab would make the line a block of code. */
const MARKER = /^ {0,3}\[MEMORY:([^\]]+)\](.+)$/i;
const FENCE = /^(\s*(?:(?:[-*+]|\d+[.)])\s+)?)(`{3,}(?!.*`)|~{3,})/;

/** The `[MEMORY: key] value` lines of a reply. Those in code fences are quotations, and do not count. */
export function markedFacts(reply: string): Pick<Fact, "key" | "value">[] {
  const facts = new Map<string, string>();
  let closingFence: RegExp | undefined;
  for (const line of reply.split("\n").map((each) => each.trimEnd())) {
    const [, indent = "", fence] = FENCE.exec(line) ?? [];
    const [, key, value] = MARKER.exec(line) ?? [];
    if (closingFence) closingFence = closingFence.test(line) ? undefined : closingFence;
    else if (fence) closingFence = new RegExp(`^\\s{0,${indent.length + 3}}${fence}+$`);
    else if (key && value) facts.set(key.trim(), value.trim());
  }
  return [...facts].map(([key, value]) => ({ key, value }));
}

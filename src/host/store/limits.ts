import { ToolError } from "../../core/index.js";

const MAX_KEY_BYTES = 256;

export function checkSize(what: string, text: string, maxBytes: number, nextStep: string): void {
  const bytes = Buffer.byteLength(text);
  if (bytes > maxBytes)
    throw new ToolError(`The ${what} has ${bytes} bytes, and the limit is ${maxBytes}. ${nextStep}`);
}

/** For a key or a part of one. The store would cut it at a NUL, which would make it another key. */
export function checkKey(key: string): string {
  checkSize("key", key, MAX_KEY_BYTES, "Choose a shorter one.");
  if (/[\p{Cc}\p{Cs}]/u.test(key)) throw new ToolError("A key is one line with no control characters. Remove them.");
  return key;
}

/** The first items whose sizes fit in `bytes`, and always one, so that paging moves on. */
export function firstThatFit<Item>(items: Item[], bytes: number, textOf: (item: Item) => string): Item[] {
  let left = bytes;
  for (const [index, item] of items.entries()) {
    left -= Buffer.byteLength(textOf(item)) + 1;
    if (left < 0) return items.slice(0, Math.max(index, 1));
  }
  return items;
}

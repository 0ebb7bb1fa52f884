// A path such as `{{ fetch.data.itmes }}` gives "" where it leads nowhere. The author is told where it ended.

import { distance } from "fastest-levenshtein";
import { didYouMean, summarise, ToolError, warning } from "../../core/index.js";
import { refuseLength } from "../../expr/habits.js";
import { isMap, typeOf } from "../../expr/values.js";
import type { Scope } from "../definitions.js";
import { walk } from "./lookup.js";
import { outputOf } from "./scope.js";

/** An output has these only if something went wrong. */
const OF_FAILURE = /^(_?error|skipped|truncated)$/;

/** Gives what a block calls when it has found nothing. Only a resource's output and an item are judged: input may be left out. */
export function missTeller(head: string, keys: string[]): (root: unknown, scope: Scope) => void {
  let isTold = false;
  return (root, scope) => {
    const depth = keys.findIndex((_, index) => walk(root, keys.slice(0, index + 1)) === null);
    const [holder, key = ""] = [walk(root, keys.slice(0, depth)), keys[depth]];
    refuseLength(holder, key);
    const isJudged = head === "item" || root === outputOf(scope, head);
    const hasFailed = isMap(root) && (root._error ?? root.error) !== undefined;
    if (!isJudged || hasFailed || depth < 0 || holder === null || OF_FAILURE.test(key)) return;
    if (isMap(holder) ? Object.hasOwn(holder, key) : /^\d+$/.test(key)) return;

    const [place, known] = [[head, ...keys.slice(0, depth)].join("."), isMap(holder) ? Object.keys(holder) : undefined];
    const found = known
      ? `Its keys are ${summarise(known.join(", "), 200) || "none"}`
      : `It is of type ${typeOf(holder)}`;
    const fault = `${place} has no key ${key}. ${found}.${didYouMean(key, known ?? [])}`;
    // Many APIs leave out a list that is empty. One that answers in another shape must not pass for that.
    if (scope.isListingItems && (depth < keys.length - 1 || !known || known.some((each) => differsLittle(key, each))))
      throw new ToolError(`${fault} If the list may be missing, write {{ ${[head, ...keys].join("?.")} ?? [] }}.`);
    if (!isTold) scope.call.emit(warning(`In ${scope.id}, {{ ${[head, ...keys].join(".")} }} is empty: ${fault}`));
    isTold = true;
  };
}

/** By letter case, by a letter, by two that changed places, or in a long name by two letters. */
export function differsLittle(name: string, guess: string): boolean {
  const [one, other] = [name.toLowerCase(), guess.toLowerCase()];
  const isAnagram = [...one].sort().join("") === [...other].sort().join("");
  return isAnagram || distance(one, other) <= (other.length > 7 ? 2 : 1);
}

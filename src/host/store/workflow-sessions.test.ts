import { expect, onTestFinished, test } from "vitest";
import { scratch } from "../../../test/support/scratch.js";
import { createStore } from "./store.js";
import { createMemorySessions } from "./workflow-sessions.js";

function stored() {
  const store = createStore(scratch().home);
  onTestFinished(store.close);
  return store.workflowSessions;
}

test.each([stored, createMemorySessions])("sessions merge their changes, stay apart and expire (%#)", async (make) => {
  const sessions = make();
  const later = Date.now() + 60_000;
  await Promise.all([sessions.update("w", "1", { a: 1 }, later), sessions.update("w", "1", { b: [2] }, later)]);
  expect(await sessions.load("w", "1")).toEqual({ a: 1, b: [2] });
  expect([await sessions.load("w", "2"), await sessions.load("other", "1")]).toEqual([undefined, undefined]);

  await sessions.update("w", "1", {}, Date.now() - 1);
  expect(await sessions.load("w", "1")).toBeUndefined();
  await sessions.update("w", "1", { c: 3 }, later);
  expect(await sessions.load("w", "1")).toEqual({ c: 3 });
});

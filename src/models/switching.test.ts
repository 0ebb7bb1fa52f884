import { expect, test } from "vitest";
import { switchingModel } from "./switching.js";

test("has every trait of the model that is in use", () => {
  const large = { backend: "openai", name: "large", contextTokens: 128_000 };
  const small = { backend: "local", name: "small", contextTokens: 8192, isSmall: true };
  let current = large;
  const model = switchingModel(() => current, {});
  expect({ ...model }).toEqual(large);
  current = small;
  expect({ ...model }).toEqual(small);
});

import { expect, test } from "vitest";
import { scratch } from "../../test/support/scratch.js";
import { serve } from "../../test/support/server.js";
import { openModel } from "./open.js";

test("a base URL speaks chat completions", async () => {
  const url = await serve((_, res) => res.end('data: {"choices":[{"delta":{"content":"hi"}}]}\n\ndata: [DONE]\n\n'));
  const box = scratch();
  box.configure(`[agent]\nbase_url = "${url}"\nmodel = "m"`);
  const listener = { signal: new AbortController().signal, emit() {} };
  const model = await openModel(await box.settings(), listener);
  const request = { system: "", messages: [{ role: "user", text: "x" }], tools: [], thinking: "auto" };
  expect((await model.send(request, listener)).text).toBe("hi");
});

import { expect, test } from "vitest";
import { serve, serveFrom } from "../../../test/support/serve.js";
import { respond } from "../../../test/support/workflows.js";

const COUNTER = {
  out: { before: ["set('n', (get('n', 'session') ?? 0) + 1, 'session')"], ...respond("{{ get('n', 'session') }}") },
};

test.each([
  ["sqlite", 3],
  ["memory", 1],
])("a %s session belongs to its cookie, and counts %i after a restart", async (type, afterRestart) => {
  const { send, box, child, done } = await serve(COUNTER, { settings: { session: { type } } });
  const first = await send("/run");
  const [cookie, ...attributes] = first.headers["set-cookie"][0].split("; ");
  expect(attributes).toEqual(["Max-Age=3600", "Path=/", "HttpOnly", "SameSite=Lax"]);
  const count = async (ask, headers) => (await ask("/run", { headers })).body.data;
  expect([first.body.data, await count(send, { cookie }), await count(send, {})]).toEqual([1, 2, 1]);

  child.kill("SIGTERM");
  expect((await done).code).toBe(0);
  expect(await count((await serveFrom(box, "w")).send, { cookie })).toBe(afterRestart);
});

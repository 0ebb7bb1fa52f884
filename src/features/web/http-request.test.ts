import { expect, test } from "vitest";
import { workspace } from "../../../test/support/toolbox.js";
import { OPEN, site } from "../../../test/support/web.js";

const FORM = "application/x-www-form-urlencoded";

test.each([
  [{ data: { a: "é" } }, "application/json", '{"a":"é"}'],
  [{ body: '{"a": 1}' }, "application/json", '{"a": 1}'],
  [{ data: "words" }, "text/plain; charset=utf-8", "words"],
  [{ data: { a: ["1&", 2] }, headers: { "Content-Type": FORM } }, FORM, "a=1%26&a=2"],
])("sends %j", async (args, type, body) => {
  const { origin, requests } = await site({ status: 201, json: [1] });
  const { text } = await workspace({ config: OPEN });
  expect(await text("http", { url: origin, method: "post", ...args })).toMatch(
    /^201 Created\ncontent-type: .*\n\n\[1\]$/s,
  );
  expect(requests).toMatchObject([{ method: "POST", headers: { "content-type": type }, body }]);
});

test("GET and HEAD are reads, and are never memoized", async () => {
  const { origin, requests } = await site();
  const { call } = await workspace({ config: OPEN, permission: "read-only" });
  for (const method of ["GET", "GET", "HEAD", "POST", "DELETE"]) await call("http_request", { url: origin, method });
  expect(requests.map(({ method }) => method)).toEqual(["GET", "GET", "HEAD"]);
});

test.each([
  [{ status: 422, json: { why: "no" } }, {}, '{"why":"no"}'],
  [
    { status: 500, headers: { "content-type": "image/png" }, body: "1234" },
    {},
    "[4 bytes of image/png, which is not text.]",
  ],
  [() => undefined, { timeout: 0.05 }, "timed out after 50 ms."],
  [{}, { params: { id: 1 } }, "There is no parameter params."],
  [{}, { timeout: "soon" }, "is not a duration"],
  [{}, { headers: { a: "1\r\nb: 2" } }, "The header a holds a line break"],
  [{}, { headers: { "a b": 1 } }, "is not a header's name"],
])("failure %# says why", async (answer, args, message) => {
  const { origin } = await site(answer);
  const { call } = await workspace({ config: OPEN });
  expect(await call("http_request", { url: origin, ...args })).toEqual({
    ok: false,
    text: expect.stringContaining(message),
  });
});

test("[web] enabled = false removes the tools and their aliases", async () => {
  const { runtime } = await workspace({ config: "[web]\nenabled = false", env: { EXA_API_KEY: "k" } });
  const names = ["web_search", "curl", "http_request", "wikipedia", "exa_search"];
  expect(names.filter((name) => runtime.registry.find(name))).toEqual([]);
});

// URLs are only built here, never fetched.
import fc from "fast-check";
import { expect, test } from "vitest";
import { Field } from "../format/field.js";
import { createRequest } from "./request.js";
import { compileUrl } from "./url.js";

const SYNTAX = [..."/\\?#&=@:.%+ \t\r\n[]", "..", "%2e", "%2F", "{{ v }}", "a", "1", "é", "🧵", "。"];
const values = fc.oneof(fc.string({ unit: fc.constantFrom(...SYNTAX), maxLength: 5 }), fc.string({ unit: "binary" }));

function build(template, v) {
  const run = {
    services: { env: { BASE: "http://own.invalid:1/api", HOST: "own.invalid" } },
    request: createRequest({ body: { v } }),
    session: { values: new Map() },
    memory: new Map(),
    outputs: new Map(),
  };
  return compileUrl(new Field(template, { faults: [], lineOf: () => 1 }))({ run });
}

function buildUnlessRefused(template, value) {
  try {
    return build(template, value);
  } catch (error) {
    expect(error.message).toMatch(/cannot be (\. or|used at that place)/);
  }
}

/** Checks the URL made from each generated value, unless the value is refused. */
function forAll(template, check) {
  let built = 0;
  const property = fc.property(values, (value) => {
    const target = buildUnlessRefused(template, value);
    if (!URL.canParse(target?.url)) return;
    built++;
    check(new URL(target.url), value, target.isTrusted);
  });
  fc.assert(property, { numRuns: 1000 });
  expect(built).toBeGreaterThan(30);
}

test("a value comes back from the login, the path, the query and the fragment as it went in", () => {
  forAll("https://{{ v }}:p@site.invalid/a/{{ v }}/b?q={{ v }}&z=1#{{ v }}", (url, value, isTrusted) => {
    const parts = [url.username, ...url.pathname.split("/"), url.hash.slice(1)].map(decodeURIComponent);
    expect([url.host, parts, isTrusted]).toEqual(["site.invalid", [value, "", "a", value, "b", value], true]);
    expect([...url.searchParams].flat()).toEqual(["q", value, "z", "1"]);
  });
});

test("a value in a host's name stays under the author's domain, and is guarded", () => {
  forAll("https://{{ v }}.site.invalid/a", (url, _, isTrusted) => {
    expect([url.host.endsWith(".site.invalid"), url.pathname, isTrusted]).toEqual([true, "/a", false]);
  });
});

test.each(["http://own.invalid:1{{ v }}?z=1", "{{ env('BASE') }}{{ v }}{{ v }}?z=1"])(
  "%s keeps its host",
  (template) => {
    forAll(template, (url) => expect([url.host, url.search, url.hash]).toEqual(["own.invalid:1", "?z=1", ""]));
  },
);

test.each([
  ["{{ v }}", "http://a.invalid/?b#c", "http://a.invalid/?b#c", false],
  ["{{ v }}/x", "http://a.invalid/b#", "http://a.invalid/b%23/x", false],
  ["http://{{ v }}/x", "a.invalid:1", "http://a.invalid:1/x", false],
  ["http://own.invalid:{{ v }}/", 2, "http://own.invalid:2/", false],
  ["http://own.invalid{{ raw(get('v')) }}", ".a.invalid", "http://own.invalid.a.invalid", false],
  ["{{ env('NONE', get('v')) }}", "http://a.invalid", "http://a.invalid", false],
  ["{{ env(get('v')) }}", "BASE", "http://own.invalid:1/api", false],
  ["http://{{ env('NONE') }}/{{ v }}", "a.invalid", "http:///a.invalid", false],
  ["{{ env('BASE') }}", "", "http://own.invalid:1/api", true],
  ["{{ get('NONE', 'env') ?? 'http://own.invalid' }}/{{ v }}", "a/b", "http://own.invalid/a%2Fb", true],
  ["http://{{ env('HOST') }}{{ v }}", "/a b/c", "http://own.invalid/a%20b/c", true],
  ["http://own.invalid/{{ raw(get('v')) }}", "a/../b?c", "http://own.invalid/a/../b?c", true],
  ["http://own.invalid/?q={{ urlencode(get('v')) }}", "a&b", "http://own.invalid/?q=a%26b", true],
])("%s with %j", (template, value, url, isTrusted) => {
  expect(build(template, value)).toEqual({ url, isTrusted });
});

test.each([
  ["http://own.invalid/a/{{ v }}/b", ".."],
  ["http://own.invalid/a/{{ v }}{{ v }}", "."],
  ["http://own.invalid/a/{{ v }}.{{ v }}", ""],
  ["http://own.invalid{{ v }}", ".a.invalid"],
  ["http://{{ v }}/a", ""],
])("%s refuses %j", (template, value) => {
  expect(() => build(template, value)).toThrow("cannot");
});

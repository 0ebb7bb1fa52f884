import { expect, test } from "vitest";
import { bareCall } from "../../../test/support/call.js";
import { loadFiles, respond, runResources, workflowFiles } from "../../../test/support/workflows.js";

async function told(resources, body) {
  const call = bareCall();
  const data = await runResources(resources, body, { call });
  return [data, ...call.turn.events.map(({ text }) => text)];
}

const page = respond({ items: [1, 2], next: null });
const each = (items, more) => ({ page, out: { ...respond("{{ item }}", ["page"]), items, ...more } });

test("items may be one block, with no list around it", async () => {
  expect(await runResources(each("{{ page.data.items }}"))).toMatchObject([{ data: 1 }, { data: 2 }]);
});

test.each([
  ["page.data.itmes", "page.data has no key itmes. Its keys are items, next. Did you mean items?"],
  ["page.body.items", "page has no key body."],
  ["page.success.items", "It is of type bool."],
])("items of %s fail", (path, fault) => expect(runResources(each([`{{ ${path} }}`]))).rejects.toThrow(fault));

test.each([
  ["page.data.next", []],
  ["page?.body?.items ?? []", []],
  ["tags.chosen", []],
  ["page.data.orders", [expect.stringContaining("page.data has no key orders")]],
])("items of %s are none", async (path, warnings) => {
  expect(await told(each([`{{ ${path} }}`]))).toEqual([[], ...warnings]);
});

test("a key that the items lack is told once", async () => {
  const [, ...warnings] = await told({ out: { ...respond("{{ item.id }}"), items: [{ ID: 1 }, { ID: 2 }] } });
  expect(warnings).toEqual(["In out, {{ item.id }} is empty: item has no key id. Its keys are ID. Did you mean ID?"]);
});

test("every item is checked before the first one runs, but for those that are skipped", async () => {
  const validations = { skip: ["item == 0"], check: ["item > 0"] };
  const out = { items: ["{{ list }}"], validations, after: ["set('ran', true, 'session')"] };
  const session = { id: "s", values: new Map() };
  await expect(runResources({ out }, { list: [1, 0, -1] }, { session })).rejects.toThrow("failed for item 3 of 3");
  expect(session.values.size).toBe(0);
  expect(await runResources({ out }, { list: [1, 0, 2] })).toHaveLength(2);
});

const pages = (more) => ({ loop: { while: "loop.index() < get('n')", ...more }, ...respond("{{ loop.count() }}") });

test.each([
  ["map(pages, .data)", [1]],
  ["len(pages)", 1],
  ["pages[-1].data", 1],
  ["pages.data", 1],
])("after a loop of one pass, %s works", async (source, value) => {
  expect(await runResources({ pages: pages(), out: respond(`{{ ${source} }}`, ["pages"]) }, { n: 1 })).toEqual(value);
});

test.each([
  [3, {}, ["out stopped at its maxIterations of 2, although its while still holds."]],
  [2, {}, []],
  [3, { while: "true" }, []],
])("a loop of %i passes with %j says whether it was cut", async (n, more, warnings) => {
  expect((await told({ out: pages({ maxIterations: 2, ...more }) }, { n })).slice(1)).toEqual(warnings);
});

const FORM = { "content-type": "application/x-www-form-urlencoded" };

test.each([
  [{ path: "/orders/7", query: { id: "8" } }, [7, null]],
  [{ path: "/orders/new", query: { rush: "true" } }, [null, true]],
  [{ path: "/orders/new", headers: FORM, body: { id: "9" } }, [9, null]],
  [{ path: "/orders/:id", body: { id: 5 } }, [5, null]],
  [{ path: "/orders/new", body: { id: "9" } }, "id must be of type integer"],
  [{ path: "/orders/1.5" }, "id must be of type integer"],
  [{ path: "/orders/0" }, "id must be at least 1"],
])("the request %j has its route's parameters and its rules' types", async (request, expected) => {
  const validations = { properties: { id: { type: "integer", min: 1 }, rush: { type: "boolean" } } };
  const apiServer = { routes: [{ path: "/orders/:id" }, { path: "/orders/new" }] };
  const out = { validations, ...respond(["get('id')", "get('rush')"]) };
  const running = (await loadFiles(workflowFiles("w", { out }, { apiServer }))).run({}, { request });
  if (typeof expected === "string") await expect(running).rejects.toThrow(expected);
  else expect((await running).data).toEqual(expected);
});

test.each([
  ["text/html; charset=utf-8", '<a title="{{ q }}">{{ raw(q) }}', '<a title="&lt;&quot;"><"'],
  ["application/rss+xml", "<t>{{ q }}</t>", "<t>&lt;&quot;</t>"],
  ["text/html", "{{ q }}", '<"'],
  ["text/plain", "- {{ q }}", '- <"'],
])("a value in a response of %s, as in %s", async (type, response, page) => {
  const out = { apiResponse: { response, headers: { "Content-Type": type } } };
  expect(await runResources({ out }, { q: '<"' })).toBe(page);
});

import { once } from "node:events";
import { createServer } from "node:https";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { needProgram } from "../../../../test/support/programs.js";
import { html, redirect, site } from "../../../../test/support/web.js";
import { loadFiles, workflowFiles } from "../../../../test/support/workflows.js";

const FORM = "application/x-www-form-urlencoded";

async function load(out, { files, ...options } = {}) {
  const { run, faults, box } = await loadFiles({ ...files, ...workflowFiles("w", { out }) }, options);
  expect(faults).toEqual([]);
  return Object.assign(async (body) => (await run(body)).data, { box });
}

test("httpClient sends typed data", async () => {
  const { origin, requests } = await site({ status: 201, json: { a: 1 } });
  const run = await load({ httpClient: { method: "post", url: `${origin}/{{ n }}`, data: { n: "get('n') + 1" } } });
  expect(await run({ n: 1 })).toEqual({
    statusCode: 201,
    status: "201 Created",
    headers: expect.objectContaining({ "Content-Type": "application/json" }),
    body: '{"a":1}',
    data: { a: 1 },
  });
  expect(requests).toMatchObject([{ method: "POST", url: "/1", body: '{"n":2}' }]);
});

const values = fc.oneof(fc.string({ unit: fc.constantFrom(...'"\\&=;<>\r\n,:{} a') }), fc.string({ unit: "grapheme" }));

test.each([
  [
    "application/json",
    '{"a": "\\"{{ v }}", "b": {{ v }}, "c": {{ json([get("v")]) }} }',
    JSON.parse,
    (v) => ({ a: `"${v}`, b: v, c: [v] }),
  ],
  ["application/json", "Dear {{ v }}", JSON.parse, (v) => `Dear ${v}`],
  [FORM, "a={{ v }}&b=1", (body) => [...new URLSearchParams(body)].flat(), (v) => ["a", v, "b", "1"]],
  [FORM, { a: "{{ v }}" }, (body) => [...new URLSearchParams(body)].flat(), (v) => ["a", v]],
  ["text/xml", "<a b='{{ v }}'/>", (body) => body.replace(/[^<>']/g, ""), () => "<''>"],
])("values stay data in %s %j", async (type, data, parse, expected) => {
  const { origin, requests } = await site();
  const run = await load({ httpClient: { method: "PUT", url: origin, headers: { "Content-Type": type }, data } });
  const property = fc.asyncProperty(values, async (v) => {
    await run({ v });
    expect(parse(requests.at(-1).body)).toEqual(expected(v));
  });
  await fc.assert(property, { numRuns: 60 });
});

test("a value in a header arrives as it is, or is refused", async () => {
  const { origin, requests } = await site();
  const run = await load({ httpClient: { url: origin, headers: { "X-A": "<{{ v }}>", Cookie: "a={{ v }}; b=1" } } });
  const property = fc.asyncProperty(values, async (v) => {
    if (/[\r\n]/.test(v)) return void (await expect(run({ v })).rejects.toThrow("holds a line break"));
    await run({ v });
    const { headers } = requests.at(-1);
    expect([Buffer.from(headers["x-a"], "latin1").toString(), headers.cookie.split(";").length]).toEqual([`<${v}>`, 2]);
  });
  await fc.assert(property);
});

test.each(["httpClient", "scraper"])("%s reaches the author's private host, but not the input's", async (kind) => {
  const { origin, requests } = await site();
  const env = { BASE: origin };
  await (await load({ [kind]: { url: "{{ env('BASE') }}/own" } }, { env }))();
  await expect((await load({ [kind]: { url: "{{ url }}" } }))({ url: origin })).rejects.toThrow("--allow-host");
  expect(requests.map(({ url }) => url)).toEqual(["/own"]);
});

test.each([
  ['auth = { type = "bearer", token = "t" }', { authorization: "Bearer t" }],
  ['auth = { type = "Basic", username = "u", password = "p" }', { authorization: "Basic dTpw" }],
  ['auth = { type = "api_key", key = "X-Key", value = "k" }\nheaders = { A = "b" }', { "x-key": "k", a: "b" }],
])("a connection with %s", async (toml, headers) => {
  const { origin, requests } = await site();
  const config = `[connections.http.shop]\n${toml}`;
  await (await load({ httpClient: { url: origin, connectionName: "shop" } }, { config }))();
  expect(requests).toMatchObject([{ headers }]);
});

test("a connection's proxy and an account's login are used, and an unknown name is an error", async () => {
  const proxy = await site();
  const config = `[connections.http.via]\nproxy = "${proxy.origin}"\n[identity.accounts.me]\nusername = "u"\npassword = "p"`;
  const { origin } = await site();
  const send = async (more) => (await load({ httpClient: { url: `${origin}/a`, ...more } }, { config }))();
  await send({ connectionName: "via", accountName: "me" });
  expect(proxy.requests).toMatchObject([{ url: `${origin}/a`, headers: { authorization: "Basic dTpw" } }]);
  await expect(send({ connectionName: "vie" })).rejects.toThrow("Did you mean via?");
  await expect(send({ accountName: "you" })).rejects.toThrow("There is no account you.");
});

test.each([
  [{ retry: { maxAttempts: 5, backoff: "1ms" } }, "200 OK", 4],
  [{ retry: { maxAttempts: 5, backoff: "1h", maxBackoff: "1ms", retryOn: [503] } }, "answered 429", 3],
  [{}, "socket hang up", 1],
])("retries with %j", async (more, output, count) => {
  const statuses = [0, 503, 429, 200];
  const { origin, requests } = await site((_, res) => {
    const status = statuses.shift();
    return status ? { status } : void res.destroy();
  });
  const run = await load({ httpClient: { url: origin, ...more } });
  expect(await run().then(({ status }) => status, String)).toContain(output);
  expect(requests).toHaveLength(count);
});

test.each([
  ["1h", ["/bad", "/bad", "/a", "/b"]],
  ["0s", ["/bad", "/bad", "/a", "/a", "/b"]],
])("a cache of %s keeps only successes", async (ttl, expected) => {
  const { origin, paths } = await site(({ url }) => ({ status: url === "/bad" ? 500 : 200 }));
  const run = await load({ httpClient: { url: `${origin}/{{ v }}`, cache: { ttl } } });
  for (const v of ["bad", "bad", "a", "a", "b"]) await run({ v }).catch(() => {});
  expect(paths()).toEqual(expected);
});

test("followRedirects, the timeout and the size limit", async () => {
  const { origin } = await site(({ url }) => ({ "/": redirect("/slow"), "/big": { body: "12345" } })[url]);
  const env = { KDEPS_HTTP_MAX_RESPONSE_BYTES: "4" };
  const send = async (httpClient) => (await load({ httpClient }, { env }))();
  expect(await send({ url: origin, followRedirects: false })).toMatchObject({ headers: { Location: "/slow" } });
  await expect(send({ url: origin, timeout: "80ms" })).rejects.toThrow("timed out after 80 ms");
  await expect(send({ url: `${origin}/big` })).rejects.toThrow("larger than 4 bytes");
});

test("tls names the authority to trust and the certificate to show", async (context) => {
  needProgram(context, "openssl");
  const tls = { caFile: "cert.pem", certFile: "cert.pem", keyFile: "key.pem" };
  const url = "{{ env('URL') }}";
  const { box } = await load({ httpClient: { url } });
  const subject = "-subj /CN=own -addext subjectAltName=IP:127.0.0.1";
  box.sh(
    `openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem ${subject}`,
  );
  const [cert, key] = [box.read("cert.pem"), box.read("key.pem")];
  const options = { cert, key, ca: cert, requestCert: true, rejectUnauthorized: false };
  const server = createServer(options, (req, res) => res.end(`${req.socket.authorized}`));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());

  const setting = {
    env: { URL: `https://127.0.0.1:${server.address().port}` },
    files: { "cert.pem": cert, "key.pem": key },
  };
  const send = async (more) => (await load({ httpClient: { url, ...more } }, setting))();
  expect(await send({ tls })).toMatchObject({ data: true });
  expect(await send({ tls: { insecureSkipVerify: true } })).toMatchObject({ data: false });
  await expect(send({})).rejects.toThrow("self-signed");
});

test("scraper gives the source, or what a selector matches", async () => {
  const source = "<p class=a>one &amp; <b>two</b></p><p>no</p><p class=a>three</p>";
  const { origin } = await site(html(source));
  const run = await load({ scraper: { url: origin, selector: "{{ get('css', '') }}", timeout: 30 } });
  const output = { content: "one & two\nthree", url: origin, status: 200 };
  expect(await run({ css: "p.a" })).toEqual({ ...output, json: JSON.stringify(output) });
  expect((await run()).content).toBe(source);
  await expect(run({ css: "p[" })).rejects.toThrow("The selector p[ could not be applied");
});

test("searchWeb uses its connection's key and the service's address", async () => {
  const hit = { title: "T", url: "https://site.invalid" };
  const { origin, requests } = await site({ json: { results: [{ ...hit, content: "S" }, hit] } });
  const run = await load(
    { searchWeb: { query: "{{ q }}", provider: "{{ get('by', 'Tavily') }}", connectionName: "main", maxResults: 1 } },
    { config: `[services.tavily]\nbase_url = "${origin}"`, env: { KDEPS_SEARCH_CONNECTIONS_MAIN_API_KEY: "k" } },
  );
  const output = { results: [{ ...hit, snippet: "S" }], count: 1, query: "a", provider: "tavily" };
  expect(await run({ q: "a" })).toEqual({ ...output, json: JSON.stringify(output) });
  expect(requests).toMatchObject([{ headers: { authorization: "Bearer k" } }]);
  await expect(run({ q: "a", by: "altavista" })).rejects.toThrow("There is no search provider altavista.");
  await expect(run({})).rejects.toThrow("The query is empty.");
});

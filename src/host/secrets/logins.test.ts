import { expect, test } from "vitest";
import { workspace } from "../../../test/support/toolbox.js";

const VALUE = "Qx71notRealVb02";

test.each([
  ["../home/.npmrc", `//registry.invalid/:_authToken=${VALUE}\r\nalways-auth=true`],
  ["../home/.npmrc", `//registry.invalid/:_password="${VALUE}"`],
  ["../home/.netrc", `machine a.invalid\n\tlogin me\n\tpassword ${VALUE}`],
  ["../home/.pypirc", `[pypi]\nusername = __token__\npassword: ${VALUE}`],
  ["../home/.config/pip/pip.conf", `[global]\nindex-url = https://me:${VALUE}@a.invalid/simple`],
  ["../home/.cargo/credentials.toml", `[registry]\ntoken = "${VALUE}"`],
  ["../home/.m2/settings.xml", `<server><id>a</id><password>${VALUE}</password></server>`],
  ["../home/.pgpass", `db.invalid:5432:*:me:${VALUE}`],
  ["../home/.config/gh/hosts.yml", `github.com:\n    oauth_token: ${VALUE}`],
  ["web/.npmrc", `_auth=${VALUE}`],
  ["a/b/c/d/e/.env.local", `API_TOKEN=${VALUE}`],
  [".env", `PORT=1\rAPI_TOKEN=${VALUE}\rHOST=a\r`],
  [".env", `PORT: 1\nAPI_TOKEN: "${VALUE}"`],
])("a value in %s is masked wherever it shows", async (path, content) => {
  const { text } = await workspace({ files: { [path]: content, copy: `<${VALUE}> true` } });
  expect(await text("bash_exec", { command: "cat copy" })).toMatch(/^<\[redacted:\w+\]> true$/);
});

test("a plain password is masked beside its key, and not in other text", async () => {
  const { text } = await workspace({ files: { "../home/.netrc": "machine a login me password summer\n" } });
  expect(await text("bash_exec", { command: "cat ~/.netrc; echo summer" })).toBe(
    "machine a login me [redacted:NETRC]\nsummer\n",
  );
});

test("an ignored .env is found among many folders", async () => {
  const others = Object.fromEntries(Array.from({ length: 150 }, (_, index) => [`packages/${index}/a`, ""]));
  const { text } = await workspace({
    files: { ...others, ".gitignore": ".env", "packages/99/apps/web/.env": `API_TOKEN=${VALUE}` },
  });
  expect(await text("bash_exec", { command: "cut -d= -f2 packages/99/apps/web/.env" })).toBe("[redacted:API_TOKEN]\n");
});

test("base64 hides no value, wherever it starts and wraps", async () => {
  const { runtime } = await workspace({ env: { API_TOKEN: `${VALUE}???>>>` } });
  for (let before = 0; before < 60; before++) {
    const bytes = Buffer.from(`${"x".repeat(before)}${VALUE}???>>>\n`);
    for (const form of [bytes.toString("base64").replace(/.{76}/g, "$&\n"), bytes.toString("base64url")])
      expect(runtime.host.secrets.redact(form)).toContain("[redacted:API_TOKEN]");
  }
});

test.each([
  ["https://me:s3cr3t@a.invalid/r.git", "https://me:[redacted:URL_PASSWORD]@a.invalid/r.git"],
  ["redis://:p@ss-W0rd@cache:6379", "redis://:[redacted:URL_PASSWORD]@cache:6379"],
  ...["postgres://user:password@db", "mysql://a:${DB_PASS}@db", "ftp://%s:%s@host", "http://a:3000/@vite/client"].map(
    (url) => [url, url],
  ),
])("%s shows as %s, however it is cut", async (url, shown) => {
  const { secrets } = (await workspace()).runtime.host;
  const stream = secrets.stream();
  expect([secrets.redact(secrets.redact(url)), [...url].map(stream.push).join("") + stream.flush()]).toEqual([
    shown,
    shown,
  ]);
});

test.for([
  ["read_file", { file_path: "p/150/.env" }, "p/150/.env"],
  ["search_local", { query: "SHOP_KEY" }, "p/150/.env"],
  ["bash_exec", { command: "grep -rh SHOP_KEY ." }, ".devcontainer/.env"],
  ["bash_exec", { command: "cut -d= -f2 ignored/*/.env" }, "ignored/deep/.env"],
])("%s %j shows nothing of a new %s in a large workspace", async ([tool, args, path]) => {
  const folders = Array.from({ length: 200 }, (_, index) => [`p/${index}/a.txt`, ""]);
  const ws = await workspace({ files: { ...Object.fromEntries(folders), ".gitignore": "ignored\n" } });
  await ws.call("read_file", { file_path: "p/0/a.txt" });
  ws.put({ [path]: "SHOP_KEY=dummy-9f8e7d6c5b4a\n" });
  expect(await ws.text(tool, args)).toContain("[redacted:SHOP_KEY]");
});

test("a .env of megabytes is masked", async () => {
  const ws = await workspace({ files: { ".env": `SHOP_KEY=dummy-9f8e7d6c5b4a\nLOGO=${"A".repeat(3e6)}\n` } });
  expect(await ws.text("read_file", { file_path: ".env", limit: 1 })).toContain("[redacted:SHOP_KEY]");
});

test("the lines of every key file are masked, however many there are", async () => {
  const line = (index) => `MII${index}`.padEnd(64, "notReal");
  const key = (index) => [`k${index}.pem`, `-----BEGIN PRIVATE KEY-----\n${line(index)}\n-----END PRIVATE KEY-----\n`];
  const ws = await workspace({ files: Object.fromEntries(Array.from({ length: 30 }, (_, index) => key(index))) });
  expect((await ws.text("bash_exec", { command: "grep -h MII k*" })).trim().split("\n")).toEqual(
    Array(30).fill("[redacted:PRIVATE_KEY]"),
  );
});

test("a value is masked that lies across the 32 MiB at which a .env is read in pieces", async () => {
  const filler = `${"# ".padEnd(1023, "x")}\n`.repeat(32 * 1024).slice(14);
  const ws = await workspace({ files: { ".env": `${filler}SHOP_KEY=dummy-9f8e7d6c5b4a\n`, a: "dummy-9f8e7d6c5b4a" } });
  expect(await ws.text("read_file", { file_path: "a" })).toMatch(/\| \[redacted:SHOP_KEY\]$/);
});

test("a .env that is a link is masked", async () => {
  const files = { "../shared": "SHOP_KEY=dummy-9f8e7d6c5b4a\n", a: "dummy-9f8e7d6c5b4a" };
  const ws = await workspace({ files, before: ({ sh }) => sh("ln -s ../shared .env") });
  expect(await ws.text("read_file", { file_path: "a" })).toContain("[redacted:SHOP_KEY]");
});

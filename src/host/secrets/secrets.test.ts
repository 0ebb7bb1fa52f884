import { rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { scratch } from "../../../test/support/scratch.js";
import { createSecrets } from "./secrets.js";

const VALUE = "dummy-9f8e7d6c5b4a";
const MASK = "[redacted:SHOP_KEY]";
const made = (length) => "aB3dE6gH9".repeat(length).slice(0, length);
const pem = `-----BEGIN EC PRIVATE KEY-----\n${`${made(62)}+/\n`.repeat(3)}q7y+${made(10)}==\n-----END EC PRIVATE KEY-----\n`;
const numbered = (text) => text.replace(/^(?=.)/gm, "1012| ");

async function open({ env = {}, files = {}, toml = "" } = {}) {
  const box = scratch(files, env);
  box.configure(toml);
  return { box, ...createSecrets(await box.settings()) };
}

describe("what counts", () => {
  test.each([
    ["SHOP_KEY", VALUE],
    ["PGPASSWORD", "hunter2hunter2"],
    ["db_pass", "p@$$w0rd (.*)"],
    ["AWS_SECRET_ACCESS_KEY", `/${made(39)}`],
    ["PASSPHRASE", "correct horse battery staple"],
    ["KEY_OF_MINE_2", "KEY_OF_MINE_2"],
  ])("%s=%s is a secret", async (name, value) => {
    const { redact, names } = await open({ env: { [name]: value } });
    expect([redact(redact(`<${value}>`)), names()]).toEqual([`<[redacted:${name}]>`, [name]]);
  });

  test("words, numbers, paths and what merely sounds secret are not", async () => {
    const env = {
      POSTGRES_PASSWORD: "postgres",
      GIT_AUTHOR_EMAIL: "dev1@example.invalid",
      SSH_AUTH_SOCK: "/tmp/ssh-Xy12/agent.77",
      GOOGLE_APPLICATION_CREDENTIALS: "/home/me/key-1.json",
      MAX_TOKENS: "100000000",
      GIT_CONFIG_KEY_0: "safe.directory",
      API_KEY: "your-api-key-here",
      KEYBOARD: "pc105-intl-2",
      DATABASE_URL: "postgres://postgres:postgres@localhost/app",
    };
    const { redact, names } = await open({ env });
    expect([redact(JSON.stringify(env)), names()]).toEqual([JSON.stringify(env), []]);
  });

  test("settings give keys, passwords, headers, URLs and named variables", async () => {
    const toml = `
      web.search.api_key = "dummy-0001"
      identity.accounts.shop = { username = "dummy-user-1", password = "dummy-0002" }
      providers.lab = { base_url = "http://localhost:1", api_key_env = "LAB" }
      connections.sql.main.url = "postgres://me:dummy%2F0004@localhost/db"
      [connections.http.a]
      headers = { Authorization = "Bearer dummy-0005", Accept = "application/json" }
      auth = { type = "api_key", key = "X-Api-Key", value = "dummy-0006" }`;
    const { redact } = await open({ toml, env: { LAB: "dummy-0003" } });
    expect(["dummy-0001", "dummy-0002", "dummy-0003", "dummy/0004", "dummy-0005", "dummy-0006"].map(redact)).toEqual([
      "[redacted:WEB_SEARCH_API_KEY]",
      "[redacted:IDENTITY_ACCOUNTS_SHOP_PASSWORD]",
      "[redacted:LAB]",
      "[redacted:CONNECTIONS_SQL_MAIN_URL]",
      "[redacted:CONNECTIONS_HTTP_A_HEADERS_AUTHORIZATION]",
      "[redacted:CONNECTIONS_HTTP_A_AUTH_VALUE]",
    ]);
    expect(redact("dummy-user-1 application/json X-Api-Key")).toBe("dummy-user-1 application/json X-Api-Key");
  });

  test("an ignored name is shown, whatever its shape", async () => {
    const env = { SHOP_KEY: VALUE, CI_TOKEN: `ghp_${made(36)}` };
    const { redact, names } = await open({ env, toml: 'secrets.ignore = ["shop_key", "CI_TOKEN"]' });
    expect([redact(JSON.stringify(env)), names()]).toEqual([JSON.stringify(env), []]);
  });
});

describe(".env files", () => {
  test("are read as people save them, and samples and dependencies are not", async () => {
    const files = {
      ".env": '\uFEFFA_KEY=dummy-0001\r\n\r\nstray line\r\nexport B_KEY="dummy-0002" # note\r\n# C_KEY=dummy-0003\r\n',
      "apps/web/.env.local": "D_KEY='dummy-0004'",
      ".env.example": "E_KEY=dummy-0005",
      "node_modules/x/.env": "F_KEY=dummy-0006",
    };
    const { box, redact } = await open({ files });
    box.sh("mkfifo .env.pipe");
    expect(redact("dummy-0001 dummy-0002 dummy-0003 dummy-0004 dummy-0005 dummy-0006")).toBe(
      "[redacted:A_KEY] [redacted:B_KEY] [redacted:C_KEY] [redacted:D_KEY] dummy-0005 dummy-0006",
    );
  });

  test.each([0, 40])("new and changed files count, and nothing is forgotten (%i ms apart)", async (pause) => {
    const { box, redact, refresh } = await open({ files: { "api/a": "" } });
    for (const files of [{}, { "api/.env": "KEY=dummy-0001" }, { "api/.env": "KEY=dummy-0002" }]) {
      box.put(files);
      await sleep(pause);
      refresh();
    }
    rmSync(box.path("api/.env"));
    refresh();
    expect(redact("dummy-0001 dummy-0002")).toBe("[redacted:KEY] [redacted:KEY]");
  });
});

describe("masking", () => {
  test("finds a value in JSON and in a URL, the longest first", async () => {
    const value = 'a "b"/c\\d&1 é';
    const { redact } = await open({ env: { SHOP_KEY: value, PART_KEY: value.slice(0, 9) } });
    const spellings = [JSON.stringify(value), encodeURIComponent(value), `${new URLSearchParams({ q: value })}`];
    expect(spellings.map(redact)).toEqual([`"${MASK}"`, MASK, `q=${MASK}`]);
  });

  test("finds a value of several lines between line numbers, and a huge one", async () => {
    const huge = made(100_000);
    const { redact } = await open({ env: { BIG_KEY: huge }, files: { ".env": 'SHOP_KEY="dummy-0001\ndummy-0002"' } });
    expect(redact(numbered("dummy-0001\r\ndummy-0002"))).toBe(numbered(`${MASK}\r\n${MASK}`));
    expect(redact(huge)).toMatch(/^(\[redacted:BIG_KEY\])+$/);
  });

  test.each([
    ["GITHUB_TOKEN", `ghp_${made(36)}`],
    ["ANTHROPIC_KEY", `sk-ant-api03-${made(90)}`],
    ["API_KEY", `sk-${made(48)}`],
    ["AWS_ACCESS_KEY", `AKIA${made(16).toUpperCase()}`],
    ["GOOGLE_API_KEY", `AIza${made(35)}`],
    ["JWT", `eyJ${made(17)}.eyJ${made(40)}.${made(43)}`],
  ])("knows a %s by its shape", async (name, key) => {
    const { redact } = await open();
    const around = (text) => `${text}. x="${text}" \\n${text} \x1b[31m${text}`;
    expect(redact(around(key))).toBe(around(`[redacted:${name}]`));
  });

  test("masks each line of a private key, however it is shown", async () => {
    const { redact } = await open();
    const masked = pem.replace(/^[^-\n].*/gm, "[redacted:PRIVATE_KEY]");
    const cut = (text) => `${text.split("\n").slice(0, 3).join("\n")}\nand so on`;
    for (const show of [String, numbered, JSON.stringify, cut]) expect(redact(show(pem))).toBe(show(masked));
  });

  test.each([
    "f(token=token, max_tokens=512, password=args.password)",
    'if (pem.startsWith("-----BEGIN PRIVATE KEY-----") && pem.endsWith("-----END PRIVATE KEY-----")) load(pem);',
    "sk-folding-cube-with-a-long-class-name npm_config_registry hf_hub_download task-0123456789abcdef0123456789abcdef",
  ])("leaves code alone: %s", async (code) => expect((await open()).redact(code)).toBe(code));

  test("reaches into arrays and objects, and changes nothing else", async () => {
    const { redactDeep } = await open({ env: { SHOP_KEY: VALUE } });
    const around = (text) => ({ list: [text, 1, null, { [text]: text }], bytes: Buffer.from("a"), none: undefined });
    expect(redactDeep(around(VALUE))).toEqual(around(MASK));
  });
});

describe("streams", () => {
  test("hold back only what could start a secret", async () => {
    const stream = (await open({ env: { SHOP_KEY: VALUE } })).stream();
    const chunks = ["It works", " with dummy-9", "f8e7d6c5b4a", " or dum", "b luck, gh"];
    const shown = [...chunks.map(stream.push), stream.flush()];
    expect(shown).toEqual(["It works", " with ", MASK, " or ", "dumb luck, ", "gh"]);
  });

  test("give what redact gives for any chunking, and redacting twice changes nothing", async () => {
    const { redact, stream } = await open({ env: { SHOP_KEY: VALUE, LONG_KEY: `${VALUE}-2`, B_KEY: "5b4a-5b4a-5b" } });
    const keys = [VALUE, "dummy-", "-2", "5b4a-", MASK, "ghp_", "sk-", "eyJ", `eyJ${made(9)}.`, made(20), made(36)];
    const pieces = fc.constantFrom(...keys, pem, ...pem.split("\n"), " ".repeat(70), "\\n", ..." .\n-sx");
    const texts = fc.array(pieces, { maxLength: 25, size: "max" }).map((list) => list.join(""));
    const sizes = fc.array(fc.integer({ min: 1, max: 60 }), { minLength: 1 });
    const property = fc.property(texts, sizes, (text, lengths) => {
      const live = stream();
      let shown = "";
      for (let at = 0, turn = 0; at < text.length; turn++) {
        const length = lengths[turn % lengths.length];
        shown += live.push(text.slice(at, at + length));
        at += length;
      }
      expect(shown + live.flush()).toBe(redact(text));
      expect(redact(redact(text))).toBe(redact(text));
      expect(redact(text)).not.toContain(VALUE);
    });
    fc.assert(property, { numRuns: 3000 });
  });
});

test.each([
  ["a mask over its secret", `key=${VALUE}\nport=1`, `key=${MASK}\nport=2`, MASK],
  ["a mask over one of two", `${VALUE} ${VALUE} ${MASK}`, `${VALUE} ${MASK} ${MASK}`, MASK],
  ["a mask over a shape", `ghp_${made(36)}`, "[redacted:GITHUB_TOKEN]", "[redacted:GITHUB_TOKEN]"],
  ["an edit beside a secret", `key=${VALUE}\nport=1`, `key=${VALUE}\nport=2`, undefined],
  ["taking a secret out", `key=${VALUE}`, "key=", undefined],
  ["documentation", "# Secrets", `They show as ${MASK}.`, undefined],
  ["a mask that was there", `${VALUE} ${MASK}`, `${MASK} ${VALUE}!`, undefined],
])("lostSecret: %s", async (_, before, after, expected) => {
  expect((await open({ env: { SHOP_KEY: VALUE } })).lostSecret(before, after)).toBe(expected);
});

test("a key file's lines are masked without its header", async () => {
  const { redact } = await open({ files: { "certs/k.pem": pem.replaceAll("\n", "\r\n") } });
  expect(redact(numbered(pem.split("\n").slice(3, 5).join("\n")))).toBe(
    numbered("[redacted:PRIVATE_KEY]\n[redacted:PRIVATE_KEY]"),
  );
});

test.each(["ab#cd9912345XYZ", String.raw`"ab\"cd12345XYZ"`])("a value written as %s is masked whole", async (value) => {
  const { redact } = await open({ files: { ".env": `SHOP_KEY=${value} # a note\r\n` } });
  expect(redact(value).replaceAll('"', "")).toBe(MASK);
});

import { expect, test } from "vitest";
import { mailServers, smtpServer } from "../../../test/support/mail.js";
import { respond, workflowSpace } from "../../../test/support/workflows.js";

const LETTER = {
  smtpConnection: "default",
  from: "Bot <bot@example.com>",
  to: "{{ to }}",
  subject: "{{ subject }}",
  body: "Grüße",
};
const imap = (requires, action, more) => ({ requires, email: { action, imapConnection: "default", ...more } });

test("mail is sent, found, read and filed", async (context) => {
  const { config } = await mailServers(context);
  const resources = {
    send: {
      items: ["Invoice 1", "Käse", "Invoice 2"],
      email: { ...LETTER, subject: "{{ item }}", attachments: ["a.csv"] },
    },
    newest: imap(["send"], "read", { limit: 2 }),
    found: imap(["newest"], "search", { search: { subject: "Käse", unseen: true } }),
    file: imap(["found"], "modify", {
      uids: "{{ map(found.messages, .uid) }}",
      modify: { markSeen: true, moveTo: "Done" },
    }),
    filed: imap(["file"], "read", { mailbox: "Done" }),
    folders: imap(["filed"], "list"),
    again: {
      ...imap(["folders"], "modify", { uids: "{{ file.uids }}" }),
      onError: { action: "continue", fallback: "{{ error.message }}" },
    },
    out: respond(["{{ newest }}", "{{ filed.messages }}", "{{ folders.folders }}", "{{ again }}"], ["again"]),
  };
  const space = await workflowSpace(resources, { config, files: { "a.csv": "1,2" } });
  const [newest, filed, folders, again] = await space.output({ to: "me@example.com" });
  expect(newest).toMatchObject({ count: 2, total: 3 });
  expect(filed).toMatchObject([
    {
      from: "bot@example.com",
      subject: "Käse",
      body: expect.stringContaining("Grüße"),
      seen: true,
      attachments: [{ name: "a.csv" }],
    },
  ]);
  expect([folders.sort(), again]).toEqual([["Done", "INBOX"], expect.stringContaining("has no message")]);
});

test("a value adds no header, and a recipient who is refused fails the resource", async () => {
  const { config, messages } = await smtpServer();
  const space = await workflowSpace({ send: { email: LETTER } }, { config });
  await space.output({ to: "a@example.com", subject: "Hi\r\nBcc: b@example.com" });
  expect([messages[0].to, /^Bcc/m.test(messages[0].source)]).toEqual([["a@example.com"], false]);
  await expect(space.output({ to: ["a@example.com", "nobody@example.com"] })).rejects.toThrow(
    "refused nobody@example.com",
  );
});

test("a wrong password, a closed attachment and a host that is not allowed each stop it", async () => {
  const { config, messages } = await smtpServer();
  const to = "a@example.com";
  const wrong = await workflowSpace({ send: { email: LETTER } }, { config: config.replace("dummy", "wrong") });
  await expect(wrong.output({ to })).rejects.toThrow("Wrong password");
  expect((await wrong.call("w", { to }, { isForModel: true })).text).toContain("--allow-host localhost:");
  const closed = await workflowSpace(
    { send: { email: { ...LETTER, attachments: "a" } } },
    { config, files: { a: "x" }, deny: ["read_file:a"] },
  );
  await expect(closed.output({ to })).rejects.toThrow("permission denied");
  expect(messages).toEqual([]);
});

test("the connection is default, and a value in HTML stays text", async () => {
  const { config, messages } = await smtpServer();
  const email = { from: "a@example.com", to: "b@example.com", html: true, body: "<p>{{ q }} {{ raw(q) }}</p>" };
  await (await workflowSpace({ send: { email } }, { config })).output({ q: "<b>" });
  expect(messages[0].source).toContain("<p>&lt;b&gt; <b></p>");
});

test("a model's mail goes unasked only to the author's recipients and to allowed domains", async () => {
  const { config, messages } = await smtpServer();
  const allowing = `${config}\n[network]\nallow = ["localhost", "example.org"]\n`;
  const space = await workflowSpace(
    { send: { email: { ...LETTER, cc: "Ops <ops@example.com>" } } },
    { config: allowing },
  );
  const send = (to) => space.call("w", { to }, { isForModel: true });
  expect((await send("a@example.org, Eve <eve@example.com>")).text).toContain("--allow-host example.com");
  expect(messages).toEqual([]);
  expect((await send("a@example.org")).ok).toBe(true);
  expect(messages.map(({ to }) => to)).toEqual([["a@example.org", "ops@example.com"]]);
});

import { execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { chmodSync, chownSync, existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { userInfo } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { SMTPServer } from "smtp-server";
import { onTestFinished, vi } from "vitest";
import { freePort, PASSWORD } from "./databases.js";
import { findProgram, missing } from "./programs.js";

const connection = (protocol, port) =>
  `[connections.${protocol}.default]\nhost = "127.0.0.1"\nport = ${port}\nusername = "me"\npassword = "${PASSWORD}"\n`;

/** An SMTP server on loopback, which refuses nobody@. `config` names it as the connection `default`. */
export async function smtpServer(deliver = (_message) => {}) {
  const messages = [];
  const server = new SMTPServer({
    disabledCommands: ["STARTTLS"],
    allowInsecureAuth: true,
    disableReverseLookup: true,
    closeTimeout: 100,
    onAuth: ({ username, password }, _, done) =>
      done(password === PASSWORD ? null : new Error("Wrong password"), { user: username }),
    onRcptTo: ({ address }, _, done) => done(address.startsWith("nobody@") ? new Error("No such user") : null),
    async onData(stream, { envelope }, done) {
      messages.push({ to: envelope.rcptTo.map(({ address }) => address), source: await text(stream) });
      deliver(messages.at(-1).source);
      done();
    },
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close());
  return { messages, config: connection("smtp", server.server.address().port) };
}

/** Dovecot on loopback, and an SMTP server that delivers to its one mailbox. */
export async function mailServers(context) {
  const dovecot = findProgram("dovecot", { PATH: `${process.env.PATH}:/usr/sbin` });
  if (!dovecot || !existsSync("/usr/lib/dovecot/imap")) missing(context, "dovecot-imapd");
  const account = process.getuid() === 0 ? { uid: 65_534, gid: 65_534, username: "nobody" } : userInfo();
  const { uid, gid, username } = account;
  const group = execFileSync("id", ["-gn", username], { encoding: "utf8" }).trim();
  const [folder, port] = [mkdtempSync("/var/tmp/handloom-mail-"), await freePort()];
  chmodSync(folder, 0o755);
  for (const name of ["", "mail", "mail/new", "mail/cur", "mail/tmp"]) {
    mkdirSync(join(folder, name), { recursive: true });
    chownSync(join(folder, name), uid, gid);
  }
  const settings = `base_dir = ${folder}/run\nstate_dir = ${folder}/state\nlog_path = ${folder}/log\nprotocols = imap\nlisten = 127.0.0.1\nssl = no
default_login_user = ${username}\ndefault_internal_user = ${username}\ndefault_internal_group = ${group}\nfirst_valid_uid = 1
mail_location = maildir:${folder}/mail\nauth_failure_delay = 0
passdb {\n driver = static\n args = password=${PASSWORD}\n}\nuserdb {\n driver = static\n args = uid=${uid} gid=${gid} home=${folder}\n}
service anvil {\n chroot =\n}\nservice imap-login {\n chroot =\n inet_listener imap {\n port = ${port}\n }\n}\n`;
  writeFileSync(join(folder, "dovecot.conf"), settings);
  const child = spawn(dovecot, ["-F", "-c", join(folder, "dovecot.conf")], {
    uid,
    gid,
    stdio: ["ignore", "ignore", "inherit"],
  });
  onTestFinished(async () => {
    if (child.kill()) await once(child, "exit");
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  });
  await vi.waitFor(() => once(connect(port, "127.0.0.1").end(), "connect"), { timeout: 15_000 });
  const smtp = await smtpServer((message) =>
    writeFileSync(join(folder, "mail/new", `${Date.now()}.${randomUUID()}`), message),
  );
  return { ...smtp, config: smtp.config + connection("imap", port) };
}

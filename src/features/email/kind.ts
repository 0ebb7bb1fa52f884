import { basename } from "node:path";
import type { SearchObject } from "imapflow";
import { HandloomError, messageOf, objectOf, ToolError } from "../../core/index.js";
import { textOf } from "../../expr/values.js";
import type { Action, Evaluate, Field } from "../../workflow/index.js";
import {
  ActionError,
  about,
  COUNT,
  compileCount,
  compileData,
  compileFields,
  compileHtml,
  compileText,
  defineKind,
  FLAG,
  idempotencyKeyOf,
  TEXT,
} from "../../workflow/index.js";
import { askAboutRecipients, reachServer } from "./connection.js";
import type { MailChanges } from "./mailbox.js";

const DEFAULT_LIMIT = 10;
/** One text, or a list. A block may give a list too. */
const SOME = { type: ["array", "string"] } as const;

export const emailKind = defineKind({
  key: "email",
  isUnwatched: () => true,
  description: "Sends mail by SMTP, or reads and files it by IMAP.",
  output: {
    All: "`success` and `action`",
    "`send`": "`{from, to, subject, messageId}`",
    "`read`, `search`": "`messages`, oldest first, their `count`, and the `total` that match",
    "A message": "`{uid, messageId, from, to, cc, subject, date, body, html, seen, attachments: [{name, type}]}`",
    "`modify`": "`{count, uids}`",
    "`list`": "`{folders, count}`",
  },
  schema: objectOf([], {
    action: about({ enum: ["send", "read", "search", "modify", "list"] }, "`send` by default."),
    smtpConnection: about(TEXT, "For `send`: a name under `[connections.smtp]`, else `default`."),
    imapConnection: about(TEXT, "For the other actions: a name under `[connections.imap]`, else `default`."),
    from: about(TEXT, "`[identity] email` by default."),
    to: about(SOME, "The recipients."),
    cc: about(SOME, "Those who get a copy."),
    bcc: about(SOME, "Those who get a hidden copy."),
    subject: about(TEXT, "The subject."),
    body: about(TEXT, "The text."),
    html: about(FLAG, "The body is HTML, in which values are escaped."),
    attachments: about(SOME, "Paths of files."),
    mailbox: about(TEXT, "INBOX by default."),
    limit: about(COUNT, "How many of the newest matches to read; 10 by default."),
    markRead: about(FLAG, "Marks what was read as seen."),
    uids: about(SOME, "For `modify`: the messages, in place of `search`."),
    search: objectOf([], {
      from: about(TEXT, "Text in the sender."),
      to: about(TEXT, "Text in the recipients."),
      subject: about(TEXT, "Text in the subject."),
      body: about(TEXT, "Text in the body."),
      since: about(TEXT, "From this date on."),
      before: about(TEXT, "Before this date."),
      unseen: about(FLAG, "Only unread messages."),
      flagged: about(FLAG, "Only flagged messages."),
    }),
    modify: objectOf([], {
      markSeen: about(FLAG, "Sets or clears the mark."),
      markFlagged: about(FLAG, "Sets or clears the flag."),
      markDeleted: about(FLAG, "Sets or clears the mark."),
      moveTo: about(TEXT, "A mailbox, which is made if it is missing."),
      expunge: about(FLAG, "Removes those that are marked as deleted."),
    }),
  }),
  timeout: { ms: 30_000 },
  compile({ action = "send" }, field) {
    if (action === "modify" && !field.has("uids") && !field.has("search"))
      field.report("fatal", "modify needs uids or search, or it would change every message. Give one.");
    const work = action === "send" ? compileSend(field) : compileImap(action, field);

    return async (scope) => {
      try {
        return await work(scope);
      } catch (error) {
        const isOfServer = !(error instanceof HandloomError) || error.constructor === ToolError;
        throw isOfServer
          ? new ActionError(messageOf(error), { output: { success: false }, signs: ["success"] })
          : error;
      }
    };
  },
});

function compileSome(field: Field): Evaluate<string[]> {
  const data = compileData(field);
  return (scope) =>
    [data(scope)]
      .flat(2)
      .map((each) => textOf(each).trim())
      .filter(Boolean);
}

function compileSend(field: Field): Action {
  const lists = { to: compileSome, cc: compileSome, bcc: compileSome, attachments: compileSome };
  const isHtml = field.at("html").value === true;
  const body = isHtml ? compileHtml : compileText;
  const fields = compileFields(field, ["smtpConnection", "from", "subject"], { ...lists, body });
  const written = JSON.stringify(["to", "cc", "bcc"].map((key) => field.at(key).value));

  return async (scope) => {
    const { call } = scope;
    const { files, settings } = scope.run.services.host;
    const { smtpConnection, attachments: paths, ...letter } = fields(scope);
    const from = letter.from || settings.identity.email;
    if (!from) throw new HandloomError("The message has no sender. Give it a from, or set email under [identity].");
    if (letter.to.length + letter.cc.length + letter.bcc.length === 0)
      throw new HandloomError("The message has no recipient. Give it a to.");
    const attachments = [];
    for (const path of paths)
      attachments.push({ filename: basename(path), content: await files.readBytes(path, call) });
    const server = await reachServer("smtp", smtpConnection, scope);
    const { addressesIn, send } = await import("./send.js");
    await askAboutRecipients(addressesIn([...letter.to, ...letter.cc, ...letter.bcc]), written, scope);
    return send(server, { ...letter, from, attachments, isHtml, key: idempotencyKeyOf(scope) }, call.signal);
  };
}

function compileImap(action: string, field: Field): Action {
  const fields = compileFields(field, ["imapConnection", "mailbox"], {
    limit: compileCount,
    uids: compileSome,
    search: compileQuery,
  });
  const moveTo = compileText(field.at("modify", "moveTo"));

  return async (scope) => {
    const { imapConnection, limit, uids, search, ...rest } = fields(scope);
    const mailbox = rest.mailbox || "INBOX";
    const odd = uids.find((uid) => !/^\d+$/.test(uid));
    if (odd) throw new HandloomError(`${odd} is not a uid. Give the numbers that read or search gave.`);
    if (action === "modify" && !field.has("uids") && search.all)
      throw new HandloomError("The search is empty, so it would change every message. Give it a value.");
    const server = await reachServer("imap", imapConnection, scope);
    const { changeMessages, findMessages, withImap } = await import("./mailbox.js");

    const output = await withImap(server, scope.call.signal, async (imap) => {
      if (action === "list") {
        const folders = (await imap.list()).filter(({ flags }) => !flags.has("\\Noselect")).map(({ path }) => path);
        return { count: folders.length, folders };
      }
      if (action !== "modify")
        return findMessages(imap, mailbox, search, limit || DEFAULT_LIMIT, field.at("markRead").value === true);
      const changes = { ...(field.at("modify").value as MailChanges), moveTo: moveTo(scope) };
      return changeMessages(imap, mailbox, field.has("uids") ? uids.map(Number) : search, changes);
    });
    return { success: true, action, ...output };
  };
}

function compileQuery(field: Field): Evaluate<SearchObject> {
  const texts = compileFields(field, ["from", "to", "subject", "body", "since", "before"]);
  const flags = {
    ...(field.at("unseen").value === true && { seen: false }),
    ...(field.at("flagged").value === true && { flagged: true }),
  };

  return (scope) => {
    const given = Object.entries(texts(scope)).filter(([, text]) => text);
    const entries = given.map(([key, text]) => {
      if (key !== "since" && key !== "before") return [key, text];
      if (!/^\d{4}-\d\d-\d\d/.test(text) || Number.isNaN(Date.parse(text)))
        throw new HandloomError(`${key} cannot be ${text}. Write a date as YYYY-MM-DD.`);
      return [key, new Date(text)];
    });
    const query = { ...Object.fromEntries(entries), ...flags };
    return Object.keys(query).length > 0 ? query : { all: true };
  };
}

import { type FetchMessageObject, ImapFlow, type SearchObject } from "imapflow";
import PostalMime, { type Address } from "postal-mime";
import { formatBytes, ToolError, unlessAborted } from "../../core/index.js";
import type { MailServer } from "./connection.js";

const MAX_FETCHED_BYTES = 100_000_000;

export interface MailChanges {
  markSeen?: boolean;
  markFlagged?: boolean;
  markDeleted?: boolean;
  moveTo?: string;
  expunge?: boolean;
}

export async function withImap<T>(
  { needsStartTls, ...server }: MailServer,
  signal: AbortSignal,
  work: (imap: ImapFlow) => Promise<T>,
): Promise<T> {
  const imap = new ImapFlow({
    ...server,
    doSTARTTLS: needsStartTls || undefined,
    logger: false,
    disableAutoIdle: true,
  });
  // The command in hand fails too. Unheard, the event would end the process.
  imap.on("error", () => {});
  try {
    const result = await unlessAborted(
      imap.connect().then(() => work(imap)),
      signal,
    );
    await unlessAborted(imap.logout(), signal).catch(() => {});
    return result;
  } catch (error) {
    const { responseText } = error as { responseText?: string };
    throw responseText ? new ToolError(`The IMAP server said: ${responseText}`) : error;
  } finally {
    imap.close();
  }
}

/** The library gives false where the server said no. */
async function must<T>(what: string, answer: Promise<T | false | undefined>): Promise<T> {
  const value = await answer;
  if (!value) throw new ToolError(`The IMAP server refused to ${what}.`);
  return value;
}

/** The newest messages that match, oldest first. `total` says how many match in all. */
export async function findMessages(
  imap: ImapFlow,
  mailbox: string,
  query: SearchObject,
  limit: number,
  markRead: boolean,
): Promise<object> {
  await imap.mailboxOpen(mailbox, { readOnly: !markRead });
  const all = await must("search", imap.search(query, { uid: true }));
  const uids = all.sort((a, b) => a - b).slice(-limit);
  const sizes = uids.length > 0 ? await imap.fetchAll(uids, { size: true }, { uid: true }) : [];
  if (sizes.reduce((sum, { size = 0 }) => sum + size, 0) > MAX_FETCHED_BYTES)
    throw new ToolError(`These messages hold over ${formatBytes(MAX_FETCHED_BYTES)}. Lower the limit.`);
  const fetched = uids.length > 0 ? await imap.fetchAll(uids, { source: true, flags: true }, { uid: true }) : [];
  const messages = await Promise.all(fetched.map(messageOf));
  if (markRead && uids.length > 0)
    await must("mark them as read", imap.messageFlagsAdd(uids, ["\\Seen"], { uid: true }));
  return { mailbox, count: messages.length, total: all.length, messages };
}

async function messageOf({ uid, source = Buffer.alloc(0), flags }: FetchMessageObject): Promise<object> {
  const {
    messageId = "",
    from,
    to = [],
    cc = [],
    subject = "",
    date = "",
    text,
    html = "",
    attachments,
  } = await PostalMime.parse(source);
  const addresses = (list: Address[]): string =>
    list
      .flatMap((each) => each.group ?? each)
      .map(({ address }) => address)
      .join(", ");
  return {
    uid,
    messageId,
    from: addresses(from ? [from] : []),
    to: addresses(to),
    cc: addresses(cc),
    subject,
    date,
    body: text ?? html,
    html,
    seen: flags?.has("\\Seen") ?? false,
    attachments: attachments.map(({ filename, mimeType }) => ({ name: filename, type: mimeType })),
  };
}

/** With uids, each must be there. Otherwise it changes all that match the query. */
export async function changeMessages(
  imap: ImapFlow,
  mailbox: string,
  wanted: number[] | SearchObject,
  changes: MailChanges,
): Promise<object> {
  await imap.mailboxOpen(mailbox);
  const query = Array.isArray(wanted) ? { uid: wanted.join(",") } : wanted;
  const uids = query.uid === "" ? [] : await must("search", imap.search(query, { uid: true }));
  const gone = Array.isArray(wanted) ? wanted.filter((uid) => !uids.includes(uid)) : [];
  if (gone.length > 0) throw new ToolError(`${mailbox} has no message ${gone.join(", ")}, so nothing was changed.`);
  if (uids.length === 0) return { mailbox, count: 0, uids };

  const { markSeen, markFlagged, markDeleted, moveTo, expunge } = changes;
  for (const [flag, isOn] of Object.entries({
    "\\Seen": markSeen,
    "\\Flagged": markFlagged,
    "\\Deleted": markDeleted,
  })) {
    if (isOn !== undefined)
      await must(`change ${flag}`, imap[isOn ? "messageFlagsAdd" : "messageFlagsRemove"](uids, [flag], { uid: true }));
  }
  if (moveTo) {
    if (!(await imap.list()).some(({ path }) => path === moveTo)) await imap.mailboxCreate(moveTo);
    await must(`move them to ${moveTo}`, imap.messageMove(uids, moveTo, { uid: true }));
  } else if (expunge) {
    const marked = await must("search", imap.search({ uid: uids.join(","), deleted: true }, { uid: true }));
    if (marked.length > 0) await must("delete them", imap.messageDelete(marked, { uid: true }));
  }
  return { mailbox, count: uids.length, uids };
}

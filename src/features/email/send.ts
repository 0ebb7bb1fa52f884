import { createTransport } from "nodemailer";
import parseAddresses from "nodemailer/lib/addressparser/index.js";
import { unlessAborted } from "../../core/index.js";
import { ActionError } from "../../workflow/index.js";
import type { MailServer } from "./connection.js";

export interface Letter {
  from: string;
  to: string[];
  cc: string[];
  bcc: string[];
  subject: string;
  body: string;
  isHtml: boolean;
  attachments: { filename: string; content: Buffer }[];
  /** The same for each try, so that a mailbox can tell a repeat. */
  key: string;
}

/** As the transport reads them: one text may hold several, with names and groups. */
export function addressesIn(texts: string[]): string[] {
  return texts.flatMap((text) => parseAddresses(text, { flatten: true })).map(({ address }) => address);
}

export async function send(
  { needsStartTls, ...server }: MailServer,
  letter: Letter,
  signal: AbortSignal,
): Promise<object> {
  const { body, isHtml, key, ...head } = letter;
  const messageId = `<${key}@${/@([\w.-]+)/.exec(head.from)?.[1] ?? "handloom.invalid"}>`;
  const options = { ...server, requireTLS: needsStartTls, disableFileAccess: true, disableUrlAccess: true };
  // Only a pool can be closed in the middle of its work.
  const transport = createTransport({ ...options, pool: true, maxConnections: 1, maxRequeues: 0 });
  try {
    const { accepted, rejected } = await unlessAborted(
      transport.sendMail({ ...head, messageId, [isHtml ? "html" : "text"]: body }),
      signal,
    );
    const output = {
      success: rejected.length === 0,
      action: "send",
      from: head.from,
      to: head.to,
      subject: head.subject,
      messageId,
    };
    if (output.success) return output;
    const message = `The server refused ${rejected.join(", ")}. It took the message for ${accepted.join(", ")}.`;
    throw new ActionError(message, { output: { ...output, accepted, rejected }, signs: ["success", "rejected"] });
  } finally {
    transport.close();
  }
}

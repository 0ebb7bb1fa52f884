import { ToolError } from "../../core/errors.js";

export type Headers = Record<string, string>;

/** These say where a request goes and where it ends, which only the URL and the body may decide. */
const FRAMING = ["host", "content-length", "transfer-encoding", "connection", "upgrade", "expect"];
/** Any other header could hold a credential. */
const HARMLESS = ["accept", "accept-encoding", "accept-language", "content-type", "range", "user-agent"];

/** Several sets as one, with names in lower case. The last value of a name wins. */
export function mergeHeaders(...sets: (Headers | undefined)[]): Headers {
  const entries = sets.flatMap((set) => Object.entries(set ?? {}));
  return Object.fromEntries(entries.map(([name, value]) => [name.toLowerCase(), value]));
}

/** Headers as Node must be given them. It writes a character as one byte, so values are spelled out in UTF-8. */
export function forTheWire(headers: Headers): Headers {
  const entries = Object.entries(headers).filter(([name]) => !FRAMING.includes(name));
  for (const [name, value] of entries) {
    if (!/^[\w!#$%&'*+.^`|~-]+$/.test(name)) throw new ToolError(`${JSON.stringify(name)} is not a header's name.`);
    if (/[^\t -~\u0080-\uffff]/.test(value.trim()))
      throw new ToolError(`The header ${name} holds a line break or a control character. Send such text in the body.`);
  }
  return Object.fromEntries(entries.map(([name, value]) => [name, Buffer.from(value.trim()).toString("latin1")]));
}

export function withoutCredentials(headers: Headers): Headers {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => HARMLESS.includes(name)));
}

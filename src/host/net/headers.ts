import { isRecord, ToolError, toJson } from "../../core/index.js";
import { textOf } from "../../expr/values.js";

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

export const FORM = "application/x-www-form-urlencoded";

/** A request's headers and body. Text is sent as it is; other data as JSON, or as a form if the headers say so. */
export function payloadOf(data: unknown, given?: Headers): { headers?: Headers; body?: string | Uint8Array } {
  if (data === undefined || data === null) return { headers: given };
  const isPlain = typeof data === "string" && !/^\s*[{[]/.test(data);
  const headers = mergeHeaders({ "content-type": isPlain ? "text/plain; charset=utf-8" : "application/json" }, given);
  if (typeof data === "string") return { headers, body: data };
  const isForm = isRecord(data) && headers["content-type"]?.toLowerCase().startsWith(FORM);
  return { headers, body: isForm ? formOf(data) : toJson(data) };
}

export async function multipartOf(
  form: FormData,
  given?: Headers,
): Promise<{ headers?: Headers; body?: string | Uint8Array }> {
  const encoded = new Response(form);
  const headers = mergeHeaders(given ?? {}, Object.fromEntries(encoded.headers));
  return { headers, body: new Uint8Array(await encoded.arrayBuffer()) };
}

/** A list repeats its name. */
export function formOf(fields: Record<string, unknown>): string {
  const form = new URLSearchParams();
  for (const [name, value] of Object.entries(fields)) {
    for (const item of [value].flat()) if (item !== undefined) form.append(name, textOf(item));
  }
  return form.toString();
}

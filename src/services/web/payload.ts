import { isRecord } from "../../core/schema.js";
import { textOf } from "../../expr/values.js";
import { type Headers, mergeHeaders } from "../../host/net/headers.js";
import type { WebRequest } from "../../host/net/request.js";

export const FORM = "application/x-www-form-urlencoded";

/** A request's headers and body. Text is sent as it is; other data as JSON, or as a form if the headers say so. */
export function payloadOf(data: unknown, given?: Headers): Pick<WebRequest, "headers" | "body"> {
  if (data === undefined || data === null) return { headers: given };
  const isPlain = typeof data === "string" && !/^\s*[{[]/.test(data);
  const headers = mergeHeaders({ "content-type": isPlain ? "text/plain; charset=utf-8" : "application/json" }, given);
  if (typeof data === "string") return { headers, body: data };
  const isForm = isRecord(data) && headers["content-type"]?.toLowerCase().startsWith(FORM);
  return { headers, body: isForm ? formOf(data) : JSON.stringify(data) };
}

export async function multipartOf(form: FormData, given?: Headers): Promise<Pick<WebRequest, "headers" | "body">> {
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

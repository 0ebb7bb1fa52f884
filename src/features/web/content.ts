// What a response's bytes say.
import { decodeBuffer } from "encoding-sniffer";
import type { WebResponse } from "../../host/net/request.js";

const TEXT_TYPE = /^text\/|[/+-](json(l|lines|-seq|-[\d.]+)?|ndjson|xml|yaml|toml|javascript|sh|sql|urlencoded)$/;
const BOM_BYTES = 3;

/** Such as `text/html`. */
export function typeOf({ headers }: WebResponse): string {
  return headers["content-type"]?.split(";")[0]?.trim().toLowerCase() || "text/plain";
}

export function isHtml(response: WebResponse): boolean {
  return ["text/html", "application/xhtml+xml"].includes(typeOf(response));
}

export function isText(response: WebResponse): boolean {
  return TEXT_TYPE.test(typeOf(response));
}

/** Decodes as a browser does: by the byte order mark, the header, a `<meta>` or `<?xml`, and else as UTF-8. */
export function bodyText(response: WebResponse): string {
  const { headers, body } = response;
  const transportLayerEncodingLabel = /charset="?([\w:.-]+)/i.exec(headers["content-type"] ?? "")?.[1];
  const maxBytes = /(html|xml)$/.test(typeOf(response)) ? undefined : BOM_BYTES;
  return decodeBuffer(body, { maxBytes, transportLayerEncodingLabel, defaultEncoding: "UTF-8" });
}

import { formatBytes, ToolError } from "../../core/index.js";
import { containerOf } from "../../host/files/signatures.js";
import type { Host } from "../../host/host.js";
import type { WebResponse } from "../../host/net/request.js";
import { extractDocument, gather, textOf } from "../documents/index.js";

/** The text of a PDF or another document, whatever type the server gave it. Undefined for anything else. */
export async function documentText(
  { url, body, isCut }: WebResponse,
  host: Host,
  signal: AbortSignal,
): Promise<string | undefined> {
  if (!containerOf(body)) return undefined;
  if (isCut) {
    throw new ToolError(
      `${url.href} is over the ${formatBytes(body.length)} of [web.fetch] max_size_bytes. Download it with the shell, and use read_file.`,
    );
  }
  const document = await extractDocument(
    { path: "", size: body.length, start: body },
    { name: url.href },
    host,
    signal,
  );
  return document && textOf(await gather(document));
}

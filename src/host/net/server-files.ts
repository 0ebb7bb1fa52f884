import { once } from "node:events";
import { stat } from "node:fs/promises";
import { basename, join, relative } from "node:path";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import send from "send";
import { isWithin, type Paths, realPath } from "../files/paths.js";
import { decodePath, type HttpContext, methodNotAllowed, splitTarget } from "./server.js";

const HIDDEN = /(^|\/)\.(?!well-known(\/|$))/;

/** Serves `rest` from a folder. What lies outside it, is hidden, or is closed to reading looks like what is not there. */
export async function serveFile(c: HttpContext, folder: string, rest: string, paths: Paths): Promise<Response> {
  const { incoming: request, outgoing: response } = c.env;
  const { rawPath, search } = splitTarget(request);
  const { method } = request;
  if (method !== "GET" && method !== "HEAD") return methodNotAllowed(c, ["GET", "HEAD"]);
  const name = decodePath(rest) + (rawPath.endsWith("/") ? "index.html" : "");
  const root = realPath(folder);
  const file = realPath(join(root, name));
  const isOpen = isWithin(root, file) && !HIDDEN.test(name) && !HIDDEN.test(relative(root, file));
  const stats = isOpen && !paths.isClosed(file) ? await stat(file).catch(() => undefined) : undefined;

  // Relative, so that it cannot name another host.
  if (stats?.isDirectory()) return c.redirect(`./${basename(rawPath)}/${search}`, 301);
  if (!stats?.isFile()) return c.notFound();
  const closed = once(response, "close");
  send(request, encodeURI(name), { root, dotfiles: "allow", index: false }).pipe(response);
  if (!response.closed) await closed;
  return RESPONSE_ALREADY_SENT;
}

import { once } from "node:events";
import { stat } from "node:fs/promises";
import { basename, join, relative } from "node:path";
import send from "send";
import { isWithin, type Paths, realPath } from "../../host/files/paths.js";
import { decodePath, type Exchange, sendNotAllowed, sendNotFound } from "./exchange.js";

const HIDDEN = /(^|\/)\.(?!well-known(\/|$))/;

/** Serves `rest` from a folder. What lies outside it, is hidden, or is closed to reading looks like what is not there. */
export async function serveFile(exchange: Exchange, folder: string, rest: string, paths: Paths): Promise<void> {
  const { method, rawPath, search, request, response } = exchange;
  if (method !== "GET" && method !== "HEAD") return sendNotAllowed(exchange, ["GET", "HEAD"]);
  const name = decodePath(rest) + (rawPath.endsWith("/") ? "index.html" : "");
  const root = realPath(folder);
  const file = realPath(join(root, name));
  const isOpen = isWithin(root, file) && !HIDDEN.test(name) && !HIDDEN.test(relative(root, file));
  const stats = isOpen && !paths.isClosed(file) ? await stat(file).catch(() => undefined) : undefined;

  // Relative, so that it cannot name another host.
  if (stats?.isDirectory()) return void response.writeHead(301, { location: `./${basename(rawPath)}/${search}` }).end();
  if (!stats?.isFile()) return sendNotFound(exchange);
  const closed = once(response, "close");
  send(request, encodeURI(name), { root, dotfiles: "allow", index: false }).pipe(response);
  if (!response.closed) await closed;
}

import { UsageError } from "../core/index.js";
import { table, text } from "./fields.js";

export const store = table({
  url: text("A `postgres://` URL for memory, KV and workflow sessions. Empty means SQLite in the home folder.", ""),
  project: text("This project's name in that database. The default is its `origin` remote, else its path."),
});

/** Undefined for an empty setting. The error never quotes the text, which may hold a password anywhere. */
export function parseStoreUrl(text: string, name = "store.url"): URL | undefined {
  if (!text.trim()) return undefined;
  const url = /^\s*postgres(ql)?:\/\//i.test(text) && URL.canParse(text) ? new URL(text) : undefined;
  // An @ past the host is the end of a password that a bare /, ? or # has cut in two.
  if (url && !`${url.pathname}${url.search}${url.hash}`.includes("@")) return url;
  throw new UsageError(
    `${name} is not a PostgreSQL URL. Write postgres://USER:PASSWORD@HOST:PORT/DATABASE, with signs percent-encoded.`,
  );
}

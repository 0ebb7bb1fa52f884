import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Repository } from "./locate.js";

const ORIGIN_URL = /^\s*\[remote "origin"\][^[]*?^\s*url\s*=\s*"?([^\s"]+)/im;
/** `https://user@host:port/path`, or `user@host:path`. */
const REMOTES = [/^[\w+]+:\/\/(?:[^/]*@)?([^/:]+)(?::\d+)?\/+(.+)/, /^(?:[^/]*@)?([^/:]+):(?!\/\/)\/?(.+)/];

/** Where a repository was cloned from, as `host/path`: the same over SSH and HTTPS, and free of credentials. */
export function originOf({ commonDir }: Repository): string | undefined {
  const file = join(commonDir, "config");
  if (!statSync(file, { throwIfNoEntry: false })?.isFile()) return undefined;
  const url = ORIGIN_URL.exec(readFileSync(file, "utf8"))?.[1] ?? "";
  const [, host, path] = REMOTES.map((form) => form.exec(url)).find(Boolean) ?? [];
  return path && `${host}/${path.replace(/(\.git)?\/*$/, "")}`.toLowerCase();
}

import { unescape as decodePercent } from "node:querystring";
import { UsageError } from "../../../core/errors.js";
import type { Settings } from "../../../settings/settings.js";
import { isSecretName, isSecretValue } from "../../secrets/values.js";

/** Undefined for an empty setting. The error never quotes the text, which may hold a password anywhere. */
export function parseStoreUrl(text: string): URL | undefined {
  if (!text.trim()) return undefined;
  const url = /^\s*postgres(ql)?:\/\//i.test(text) && URL.canParse(text) ? new URL(text) : undefined;
  // An @ past the host is the end of a password that a bare /, ? or # has cut in two.
  if (url && !`${url.pathname}${url.search}${url.hash}`.includes("@")) return url;
  throw new UsageError(
    "store.url is not a PostgreSQL URL. Write postgres://USER:PASSWORD@HOST:PORT/DATABASE, with signs percent-encoded.",
  );
}

/** Without the user, the password and the options. */
export const addressOf = ({ host, pathname }: URL): string => `postgres://${host}${pathname}`;

/** The variables that hold the store's URL or its password. */
export function storeVariables({ store, env }: Settings): string[] {
  const url = parseStoreUrl(store.url);
  if (!url) return [];
  const password = url.searchParams.get("password") || decodePercent(url.password) || env.PGPASSWORD;
  // A password such as "postgres" may also be the value of USER.
  const isPassword = (name: string, value: string): boolean =>
    decodePercent(value) === password && (isSecretName(name) || isSecretValue(value));
  return Object.entries(env)
    .filter(([name, value = ""]) => value.includes(store.url.trim()) || isPassword(name, value))
    .map(([name]) => name);
}

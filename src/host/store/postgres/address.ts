import { unescape as decodePercent } from "node:querystring";
import type { Settings } from "../../../settings/settings.js";
import { parseStoreUrl } from "../../../settings/store.js";
import { isSecretName, isSecretValue } from "../../secrets/values.js";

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

import { unescape as decodePercent } from "node:querystring";
import type { Environment, Settings } from "../../settings/settings.js";
import { isSecretName, isSecretValue, normaliseName } from "./values.js";

export type Secret = [name: string, value: string];

const URL_PASSWORD = /:\/\/[^\s:/@]*:([^\s/]+)@/g;
const URL_PARAMETER = /[?&;]([\w-]+)=([^\s&;#]+)/g;

export function secretsOfVariables(variables: Environment): Secret[] {
  return Object.entries(variables).flatMap(([name, value = ""]) => secretsIn(name, value, isSecretName(name)));
}

/** Variables come first, so that a value which a setting took from one keeps the variable's name. */
export function secretsOfSettings({ env, ...settings }: Pick<Settings, "env">): Secret[] {
  function search(value: unknown, path: string[]): Secret[] {
    if (value && typeof value === "object") {
      return Object.entries(value).flatMap(([key, inner]) => search(inner, [...path, key]));
    }
    if (typeof value !== "string") return [];
    const [table, key = ""] = ["", ...path].slice(-2);
    if (key === "api_key_env") return secretsIn(value, env[value] ?? "", true);
    // In a connection's `auth`, `key` is a header's name and `value` the secret.
    const isSecret = table === "auth" && (key === "key" || key === "value") ? key === "value" : isSecretName(key);
    return secretsIn(normaliseName(path.join("_")), value, isSecret);
  }
  return [...secretsOfVariables(env), ...search(settings, [])];
}

/** A URL's password is a secret under any name. */
function secretsIn(name: string, text: string, isSecret: boolean): Secret[] {
  const passwords = [...text.matchAll(URL_PASSWORD)].map(([, password = ""]) => password);
  const parameters = [...text.matchAll(URL_PARAMETER)].flatMap(([, key = "", value = ""]) =>
    isSecretName(key) ? [value] : [],
  );
  const inUrl = [...passwords, ...parameters].flatMap((value) => [value, decodePercent(value)]);
  const whole = isSecret ? [text.trim().replace(/^(Bearer|Basic|Token) +/i, "")] : [];
  return [...whole, ...inUrl].filter(isSecretValue).map((value) => [name, value]);
}

// The passwords in login files. Installs need some of these files, so they stay readable and their values are masked.

import { basename, join } from "node:path";
import type { Settings } from "../../settings/settings.js";
import { names } from "../shell/analysis/words.js";
import { isSecretName, isSecretValue, normaliseName, type Secret, secretsIn } from "./values.js";

const IN_HOME = [
  ...[
    ".npmrc",
    ".yarnrc.yml",
    ".bunfig.toml",
    ".config/pnpm/rc",
    ".netrc",
    ".pypirc",
    ".pip/pip.conf",
    ".config/pip/pip.conf",
  ],
  ...[
    ".config/uv/uv.toml",
    ".config/pypoetry/auth.toml",
    ".cargo/credentials",
    ".cargo/credentials.toml",
    ".m2/settings.xml",
  ],
  ...[".gradle/gradle.properties", ".gem/credentials", ".config/composer/auth.json", ".cache/huggingface/token"],
  // These are closed, but for a command that the user approves.
  ...[
    ".git-credentials",
    ".config/git/credentials",
    ".config/gh/hosts.yml",
    ".config/glab-cli/config.yml",
    ".pgpass",
    ".my.cnf",
  ],
];
const NAMED_BY = names("NETRC NPM_CONFIG_USERCONFIG npm_config_userconfig PIP_CONFIG_FILE PGPASSFILE");
/** A name and its value, as INI, TOML, YAML, JSON and XML write them. */
const ENTRY = /([\w.-]+)(?:["']? *[=:] *["']?|>)([^\s"'<>][^\r\n"'<>]*)/g;
const NETRC_ENTRY = /\b(password)\s+"?([^\s"]+)/g;
const PGPASS_ENTRY = /()(?<=^(?:[^:\n]*:){3})[^:\n]*:(\S+)/gm;

export const LOGIN_FILE = /^(\.npmrc|\.yarnrc\.yml|\.netrc|\.pypirc)$/;

export function loginFiles({ userHome, env }: Settings): string[] {
  const cargo = env.CARGO_HOME ? [join(env.CARGO_HOME, "credentials.toml")] : [];
  return [...IN_HOME.map((name) => join(userHome, name)), ...NAMED_BY.flatMap((name) => env[name] || []), ...cargo];
}

export function secretsOfLogin(path: string, text: string): Secret[] {
  const name = normaliseName(basename(path)).replace(/^_/, "");
  if (name === "TOKEN") return secretsIn(name, text, true);
  const pattern = name.includes("NETRC") ? NETRC_ENTRY : name.includes("PGPASS") ? PGPASS_ENTRY : ENTRY;
  // npm puts a registry's address before a key.
  const entries = [...text.replace(/^\W*\/\/\S*:(?=_?[a-z]+ *=)/gim, "").matchAll(pattern)];
  const values = entries.flatMap(([whole, key = "", value = ""]) => {
    if ((key && !isSecretName(key)) || /^(\$|true|false|\{$)/.test(value)) return [];
    // A short or plain password is masked together with its key, since alone it would match other text.
    return isSecretValue(value.trim()) ? value.trim() : whole.trim();
  });
  return [...values.map((value): Secret => [name, value]), ...secretsIn(name, text, false)];
}

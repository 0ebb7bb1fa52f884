// How a command's programs are pointed at the proxy.

import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { attempt, quote } from "../../../core/index.js";
import type { Environment } from "../../../settings/settings.js";
import { realPath } from "../../files/paths.js";
import { entriesMatching } from "../../files/regular.js";
import { SHIMS } from "../../git/trailer.js";
import type { Area } from "../sandbox/areas.js";

const SYSTEM_CONFIG = "/etc/ssh/ssh_config";
/** ssh's ProxyCommand. It needs only bash, which can open a connection by itself. */
const CONNECT = `exec 3<>"/dev/tcp/127.0.0.1/$HANDLOOM_PROXY_PORT" || exit
printf 'CONNECT %s:%s HTTP/1.1\\r\\n\\r\\n' "$1" "$2" >&3
read -r _ status reason <&3 && read -r _ <&3
[ "$status" = 200 ] || { echo "$reason" >&2; exit 1; }
exec 4<&0
cat <&4 >&3 &
cat <&3
kill $!
`;

export function proxyVariables(port: number, env: Environment, ssh: string): Environment {
  const url = `http://127.0.0.1:${port}`;
  // On Linux loopback is the commands' own. On macOS only the proxy can ask about a service there.
  const direct = process.platform === "darwin" ? "" : "localhost,127.0.0.1,::1,0.0.0.0";
  const usual = { http_proxy: url, https_proxy: url, all_proxy: url, no_proxy: direct };
  const java = ["http", "https"]
    .map((scheme) => `-D${scheme}.proxyHost=127.0.0.1 -D${scheme}.proxyPort=${port}`)
    .join(" ");
  return {
    ...usual,
    ...Object.fromEntries(Object.entries(usual).map(([name, value]) => [name.toUpperCase(), value])),
    HANDLOOM_PROXY_PORT: `${port}`,
    NODE_USE_ENV_PROXY: "1",
    // These beat a proxy that the user's own files name, which is out of a command's reach.
    ...{ npm_config_proxy: url, npm_config_https_proxy: url, PIP_PROXY: env.PIP_PROXY && url, CARGO_HTTP_PROXY: url },
    ...{ YARN_HTTP_PROXY: url, YARN_HTTPS_PROXY: url },
    JAVA_TOOL_OPTIONS: [env.JAVA_TOOL_OPTIONS, java, "-Daether.connector.http.useSystemProperties=true"]
      .filter(Boolean)
      .join(" "),
    ...(process.platform === "darwin" && {
      GIT_SSH_COMMAND: `${env.GIT_SSH_COMMAND ?? "ssh"} -o ${quote(`ProxyCommand=${ssh}`)}`,
    }),
  };
}

/**
 * Gives ssh's ProxyCommand, and the system's settings with it added, to stand in for that file. The user's own come
 * first, so a jump host still works. Included files are copied in, since ssh would not trust their owner in a sandbox.
 */
export function sshSettings(home: string, bash: string): { command: string; mounts: Area[] } {
  const command = `${quote(bash)} ${quote(keep(home, CONNECT))} %h %p`;
  if (!existsSync(SYSTEM_CONFIG)) return { command, mounts: [] };
  const read = (path: string): string =>
    attempt(() => readFileSync(path, "utf8").replace(/^\s*include\s.*/gim, "")) ?? "";
  const files = [...entriesMatching(`${SYSTEM_CONFIG}.d`, /\.conf$/), SYSTEM_CONFIG];
  const source = keep(home, [`ProxyCommand ${command}`, ...files.map(read)].join("\nHost *\n"));
  return { command, mounts: [{ path: realPath(SYSTEM_CONFIG), source, access: "read", isFolder: false }] };
}

/** Where sandboxed commands can read it. */
function keep(home: string, text: string): string {
  const path = join(home, SHIMS, createHash("sha256").update(text).digest("hex").slice(0, 12));
  if (existsSync(path)) return path;
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeFileSync(`${path}.${process.pid}`, text, { mode: 0o600 });
  renameSync(`${path}.${process.pid}`, path);
  return path;
}

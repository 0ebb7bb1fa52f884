// The macOS profile: sandbox-runtime's, which denies by default and runs on real Macs, and then Handloom's areas.

import { wrapCommandWithSandboxMacOS } from "@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js";
import { lazy } from "../../../core/index.js";
import type { Program } from "../../processes/companion.js";
import type { Area, Confinement } from "./areas.js";

/** The library gives its profile only as a word of a command line. Writes and the network are left closed. */
const baseProfile = lazy(() => {
  const closed = { needsNetworkRestriction: true, readConfig: undefined, writeConfig: undefined };
  const line = wrapCommandWithSandboxMacOS({ ...closed, command: "true", binShell: "/bin/sh", allowPty: true });
  const profile = line.slice(line.indexOf("(version 1)"), line.lastIndexOf("'")).replaceAll(`'"'"'`, "'");
  return profile.replace(
    "(allow file-write*)",
    '(allow file-write* (regex #"^/dev/(null|zero|tty|dtracehelper|stdout|stderr|fd/[0-9]+)$"))',
  );
});

const OPEN = [
  "(allow network*)",
  "(allow system-socket)",
  '(allow mach-lookup (global-name "com.apple.trustd.agent") (global-name "com.apple.SystemConfiguration.configd"))',
];
const LOOPBACK = [
  "(allow system-socket (socket-domain AF_UNIX))",
  '(allow network-bind network-inbound (local ip "*:*"))',
  '(allow network-outbound (remote ip "localhost:*"))',
];

/** In a profile, the last rule that matches decides. */
export function seatbelt(sandboxExec: string, { argv, env }: Program, limits: Confinement): Program {
  const { network, sockets = [] } = limits;
  const areas = limits.areas.filter(({ source }) => !source);
  // Paths are parameters, so that none can be read as part of the profile.
  const paths = [...sockets, ...areas.map(({ path }) => path)];
  const parameters = paths.flatMap((path, index) => ["-D", `PATH${index}=${path}`]);
  const rules = paths.flatMap((_, index) => rulesFor(areas[index - sockets.length]?.access, `(param "PATH${index}")`));
  const profile = [baseProfile(), ...networkRules(network), ...rules].join("\n");
  return { argv: [sandboxExec, "-p", profile, ...parameters, "--", ...argv], env };
}

function networkRules(network: Confinement["network"]): string[] {
  if (typeof network === "boolean") return network ? OPEN : [];
  return [...LOOPBACK, ...network.closedPorts.map((port) => `(deny network-outbound (remote ip "localhost:${port}"))`)];
}

/** A path with no access of its own is a socket's. */
function rulesFor(access: Area["access"] | undefined, path: string): string[] {
  const inside = `(subpath ${path})`;
  const connecting = `network-outbound (remote unix-socket ${inside})`;
  if (!access) return [`(allow network-bind (local unix-socket ${inside}))`, `(allow ${connecting})`];
  if (access === "read") return [`(allow file-read-data ${inside})`, `(deny file-write* ${inside})`];
  if (access === "none") return [`(deny file-read-data file-write* ${inside})`, `(deny ${connecting})`];
  return [`(allow file-read-data file-write* ${inside})`, `(deny file-write-unlink (literal ${path}))`];
}

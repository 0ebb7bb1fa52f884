import type { Program } from "../../processes/companion.js";
import type { Area, Confinement } from "./areas.js";

/** In a profile, the last rule that matches decides. */
const BASE = [
  "(version 1)",
  "(allow default)",
  "(deny file-write*)",
  '(allow file-write* (regex #"^/dev/(null|zero|ptmx|dtracehelper|stdout|stderr|fd/[0-9]+|ttys[0-9]+)$"))',
  // Either would have another program act outside the sandbox.
  "(deny appleevent-send)",
  "(deny lsopen)",
];

const LOOPBACK_ONLY = [
  '(deny network-outbound (remote ip "*:*"))',
  '(allow network-outbound (remote ip "localhost:*"))',
];

export function seatbelt(sandboxExec: string, { argv, env }: Program, { areas, network }: Confinement): Program {
  // Paths are parameters, so that none can be read as part of the profile.
  const parameters = areas.flatMap(({ path }, index) => ["-D", `AREA${index}=${path}`]);
  const rules = areas.flatMap((area, index) => rulesFor(area, `(param "AREA${index}")`));
  const profile = [...BASE, ...(network ? [] : LOOPBACK_ONLY), ...rules].join("\n");
  return { argv: [sandboxExec, "-p", profile, ...parameters, "--", ...argv], env };
}

function rulesFor({ access }: Area, path: string): string[] {
  const inside = `(subpath ${path})`;
  if (access === "read") return [`(allow file-read-data ${inside})`, `(deny file-write* ${inside})`];
  if (access === "write") {
    return [`(allow file-read-data file-write* ${inside})`, `(deny file-write-unlink (literal ${path}))`];
  }
  return [`(deny file-read-data file-write* ${inside})`, `(deny network-outbound (remote unix-socket ${inside}))`];
}

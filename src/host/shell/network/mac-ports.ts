// macOS has no private loopback, so the sandbox tells this machine's services from the commands' own by their ports.

import { execFile } from "node:child_process";
import { markedProcesses } from "../../processes/tree.js";

export async function portsOnMac(): Promise<{ services: number[]; own: number[] }> {
  const output = (program: string, ...args: string[]): Promise<string> =>
    new Promise((resolve) => execFile(program, args, { env: {} }, (_, stdout) => resolve(stdout)));
  const [netstat, lsof] = await Promise.all([
    output("/usr/sbin/netstat", "-an", "-p", "tcp"),
    output("/usr/sbin/lsof", "-nP", "-iTCP", "-sTCP:LISTEN", "-Fpn"),
  ]);
  return sortPorts(
    netstat,
    lsof,
    markedProcesses().map(({ pid }) => pid),
  );
}

/** netstat sees every user's listeners, and lsof says whose they are. */
export function sortPorts(netstat: string, lsof: string, commands: number[]): { services: number[]; own: number[] } {
  const portsIn = (text: string, pattern: RegExp): number[] =>
    [...text.matchAll(pattern)].map(([, port]) => Number(port));
  const ours = lsof.split(/^p/m).filter((part) => commands.includes(Number.parseInt(part, 10)));
  const own = portsIn(ours.join("\n"), /^n.*:(\d+)$/gm);
  const all = new Set(portsIn(netstat, /\.(\d+)\s+\*\.\*\s+LISTEN/g));
  return { services: [...all].filter((port) => !own.includes(port)), own };
}

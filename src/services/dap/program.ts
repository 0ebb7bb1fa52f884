import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { connect, type Socket } from "node:net";
import { join } from "node:path";
import type { Readable, Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { lazy } from "../../core/lazy.js";
import type { Host } from "../../host/host.js";
import { newMark } from "../../host/shell/processes.js";
import { quote } from "../../host/shell/quote.js";
import { createReaper } from "../../host/shell/reaper.js";

const RETRY_MS = 25;

export interface AdapterProgram {
  /** A folder that is deleted with the program. */
  scratch: string;
  /** Aborts when the program has ended, and all that it printed has been passed on. */
  ended: AbortSignal;
  /** The two ends of the protocol, once the program listens. */
  streams(signal: AbortSignal): Promise<{ input: Readable; output: Writable }>;
  /** Ends it and all that it started. */
  end(): Promise<void>;
}

interface Start {
  command: string;
  confined: boolean;
  /** Gets what it prints outside the protocol. */
  print(text: string): void;
}

/** Runs an adapter. It ends with Handloom, even after a `kill -9`. */
export async function startProgram({ command, confined, print }: Start, host: Host): Promise<AdapterProgram> {
  const mark = newMark();
  // Outside the sandbox it must not load code from the workspace, as `python3 -m` would.
  const place = { cwd: confined ? host.settings.cwd : "/", env: { [mark]: "1" }, confined };
  const scratch = await mkdtemp(join(host.settings.env.TMPDIR || "/tmp", "dap-"));
  const socket = command.includes("{socket}") ? join(scratch, "socket") : undefined;
  const reaper = createReaper("/usr/bin:/bin");
  const end = lazy(async () => {
    await reaper.close();
    await rm(scratch, { recursive: true, force: true });
  });

  const line = command.replaceAll("{socket}", () => quote(socket ?? ""));
  const { argv, env } = await host.shell.confine(["/bin/sh", "-c", line], place).catch(async (error) => {
    await end();
    throw error;
  });
  reaper.hold(mark);
  const child = spawn(argv[0] ?? "", argv.slice(1), { cwd: place.cwd, env, detached: true });
  const ended = new AbortController();
  for (const event of ["close", "error"]) child.on(event, () => ended.abort());
  // What a dead adapter left running would hold its pipes open.
  child.on("exit", () => void end());
  child.stderr.setEncoding("utf8").on("data", print);
  if (socket) {
    child.stdout.setEncoding("utf8").on("data", print);
    // The debugged program inherits it, and would wait for input.
    child.stdin.destroy();
  }

  return {
    scratch,
    ended: ended.signal,
    async streams(signal) {
      const link = socket ? await dial(socket, AbortSignal.any([signal, ended.signal])) : undefined;
      return { input: link ?? child.stdout, output: link ?? child.stdin };
    },
    end,
  };
}

async function dial(path: string, signal: AbortSignal): Promise<Socket> {
  for (;;) {
    const link = connect(path);
    try {
      await once(link, "connect");
      return link;
    } catch {
      await sleep(RETRY_MS, undefined, { signal });
    }
  }
}

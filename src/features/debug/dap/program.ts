import { mkdtemp, rm } from "node:fs/promises";
import { join } from "node:path";
import type { Readable, Writable } from "node:stream";
import { type CommandGrant, quote } from "../../../core/index.js";
import type { Host } from "../../../host/host.js";
import { dial } from "../../../host/net/ports.js";
import type { Companion } from "../../../host/processes/companion.js";
import { tempFolderOf } from "../../../settings/settings.js";

export interface AdapterProgram extends Omit<Companion, "child"> {
  /** A folder that is deleted with the program. */
  scratch: string;
  /** The two ends of the protocol, once the program listens. */
  streams(signal: AbortSignal): Promise<{ input: Readable; output: Writable }>;
}

interface Start {
  command: string;
  grant: CommandGrant;
  isAttached: boolean;
  /** Gets what it prints outside the protocol. */
  print(text: string): void;
}

export async function startProgram({ command, grant, isAttached, print }: Start, host: Host): Promise<AdapterProgram> {
  // Outside the sandbox it must not load code from the workspace, as `python3 -m` would.
  const place = { cwd: isAttached ? "/" : host.settings.cwd, grant, isPublished: true };
  const scratch = await mkdtemp(join(tempFolderOf(host.settings.env), "dap-"));
  const tidy = (): Promise<void> => rm(scratch, { recursive: true, force: true });
  const socket = command.includes("{socket}") ? join(scratch, "socket") : undefined;
  const line = command.replaceAll("{socket}", () => quote(socket ?? ""));
  const { child, ended, end } = await host.shell.startCompanion(line, place).catch(async (error) => {
    await tidy();
    throw error;
  });
  child.stderr.setEncoding("utf8").on("data", print);
  if (socket) {
    child.stdout.setEncoding("utf8").on("data", print);
    // The debugged program inherits it, and would wait for input.
    child.stdin.destroy();
  }

  return {
    scratch,
    ended,
    async streams(signal) {
      const link = socket ? await dial(socket, AbortSignal.any([signal, ended])) : undefined;
      return { input: link ?? child.stdout, output: link ?? child.stdin };
    },
    end: () => end().then(tidy),
  };
}

import { resolve } from "node:path";
import { Readable, Writable } from "node:stream";
import { ndJsonStream } from "@agentclientprotocol/sdk";
import { serveEditor } from "../../acp/server.js";
import { type Flags, toOptions } from "../flags.js";
import { stopSignal } from "../lifetime.js";

export async function run(path: string | undefined, flags: Flags): Promise<number> {
  // Each session has a working folder of its own, so these paths must not depend on it.
  const here = (name: string): string => resolve(flags.cwd ?? ".", name);
  const options = toOptions({ ...flags, addDir: flags.addDir?.map(here) }, path && here(path));
  const input = Readable.toWeb(process.stdin) as ReadableStream<Uint8Array>;
  await serveEditor(ndJsonStream(Writable.toWeb(process.stdout), input), options, stopSignal());
  return 0;
}

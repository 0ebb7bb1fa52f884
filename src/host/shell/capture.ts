import type { Socket } from "node:net";
import type { Launcher } from "./launcher.js";
import { endTree, newMark } from "./processes.js";
import { supervise } from "./supervisor.js";
import type { CaptureCall, Captured, CaptureRequest } from "./types.js";
import { race } from "./waiting.js";

const DEFAULT_MAX_BYTES = 16 * 1024 * 1024;

/** A cancelled program resolves too, with its partial output and the code that the signal gave it. */
export async function capture(launcher: Launcher, request: CaptureRequest, call: CaptureCall): Promise<Captured> {
  const { stdin, timeoutMs, maxBytes = DEFAULT_MAX_BYTES } = request;
  const prepared = await launcher.prepare(request, call.turn);
  call.signal.throwIfAborted();
  const mark = newMark();
  launcher.reaper.hold(mark);
  const running = await supervise({ ...prepared, mark, stdio: [stdin ? "pipe" : "ignore", "pipe", "pipe"] });
  // A program need not read its input.
  running.child.stdin?.on("error", () => {}).end(stdin);
  const stdout = collect(running.child.stdout as Socket, maxBytes, call);
  const stderr = collect(running.child.stderr as Socket, maxBytes, call);

  const outcome = await race(running.exited, { timeout: timeoutMs || undefined, cancel: call.signal });
  if (typeof outcome === "string") await endTree(mark);
  const code = await running.exited;
  if (await running.drain()) launcher.reaper.release(mark);
  running.letGo();

  const [out, err] = [stdout(), stderr()];
  const truncated = out.truncated || err.truncated;
  return { code, stdout: out.text, stderr: err.text, timedOut: outcome === "timeout", truncated };
}

/** Keeps the start of a stream. It goes on reading after the result is taken, so that no writer blocks. */
function collect(stream: Socket, maxBytes: number, call: CaptureCall): () => { text: string; truncated: boolean } {
  const chunks: Buffer[] = [];
  const decoder = new TextDecoder();
  let size = 0;
  const keep = (chunk: Buffer): void => {
    const isKept = size < maxBytes;
    if (isKept) chunks.push(chunk.subarray(0, maxBytes - size));
    size += chunk.length;
    call.progress?.(isKept ? { text: decoder.decode(chunk, { stream: true }) } : {});
  };
  stream.on("data", keep);
  return () => {
    stream.off("data", keep).resume().unref();
    return { text: Buffer.concat(chunks).toString(), truncated: size > maxBytes };
  };
}

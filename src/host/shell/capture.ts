import { race } from "../../core/index.js";
import type { Launcher } from "./launcher.js";
import type { Starter } from "./starter.js";
import type { CaptureCall, Captured, CaptureRequest } from "./types.js";

const DEFAULT_MAX_BYTES = 16 * 1024 * 1024;

export interface Starters {
  launcher: Launcher;
  starter: Starter;
}

/** A cancelled program resolves too, with its partial output and the code that the signal gave it. */
export async function capture(
  { launcher, starter }: Starters,
  request: CaptureRequest,
  call: CaptureCall,
): Promise<Captured> {
  const { timeoutMs, maxBytes = DEFAULT_MAX_BYTES } = request;
  const launch = await launcher.prepare(request, call.turn);
  call.signal.throwIfAborted();

  const streams = [collector(maxBytes, call), collector(maxBytes, call)] as const;
  let onFull = (): void => {};
  const full = new Promise<"full">((resolve) => {
    if (request.endsWhenFull) onFull = () => resolve("full");
  });
  const running = await starter.startPiped(launch, (stream, chunk) => streams[stream]?.add(chunk) || onFull());
  const watch = launcher.confiner.questions.watch(running.mark, call, request.grant?.hosts);
  const outcome = await race(Promise.race([running.exited, full]), {
    timeout: timeoutMs || undefined,
    cancel: call.signal,
  });
  if (typeof outcome === "string") await running.stop();
  const code = await running.exited;
  // What it left running stays in the reaper's hands.
  if (await running.drain()) running.release();
  else running.letGo();

  const [out, err] = [streams[0].take(), streams[1].take()];
  const truncated = out.truncated || err.truncated;
  const refusals = [...(await watch.end()), ...(launch.enclosure?.sweep() ?? [])];
  const stderr = [err.text, ...refusals.map((text) => `[handloom: ${text}]\n`)].join("");
  return { code, stdout: out.text, stderr, timedOut: outcome === "timeout", truncated };
}

/** Keeps the start of a stream, and `add` says whether all has fitted. What comes after the result was taken is dropped, so that no writer blocks. */
function collector(
  maxBytes: number,
  call: CaptureCall,
): { add(chunk: Buffer): boolean; take(): { text: string; truncated: boolean } } {
  const chunks: Buffer[] = [];
  const decoder = new TextDecoder();
  let size = 0;
  let isTaken = false;
  return {
    add(chunk) {
      if (isTaken) return true;
      const isKept = size < maxBytes;
      if (isKept) chunks.push(chunk.subarray(0, maxBytes - size));
      size += chunk.length;
      call.progress?.(isKept ? { text: decoder.decode(chunk, { stream: true }) } : {});
      return size <= maxBytes;
    },
    take() {
      isTaken = true;
      return { text: Buffer.concat(chunks.splice(0)).toString(), truncated: size > maxBytes };
    },
  };
}

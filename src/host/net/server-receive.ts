// Takes a request's body from a client that may be slow, or may never finish.

import { randomUUID } from "node:crypto";
import { closeSync, openSync, readSync, unlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { HttpBindings } from "@hono/node-server";
import { Refusal } from "./server.js";
import { hasBody } from "./server-body.js";
import { tooLarge } from "./server-guards.js";

/** A longer body waits in a file with no name, so that many unfinished ones cost no memory. */
const IN_MEMORY_BYTES = 128 * 1024;
const STALL_MS = 10_000;

export interface ReceivedBody {
  read(): Buffer;
  close(): void;
}

const NO_BODY: ReceivedBody = { read: () => Buffer.alloc(0), close() {} };

/** Refuses a body that is too long, or of which nothing comes for ten seconds. */
export function receiveBody(
  { incoming, outgoing }: HttpBindings,
  maxBytes: number,
  tempFolder: string,
): Promise<ReceivedBody> {
  if (!hasBody(incoming)) return Promise.resolve(NO_BODY);
  const length = Number(incoming.headers["content-length"]);
  if (length > maxBytes) return Promise.reject(tooLarge(maxBytes));
  const chunks: Buffer[] = [];
  let size = 0;
  let file: number | undefined;

  function keep(chunk: Buffer): void {
    size += chunk.length;
    if (size > maxBytes) throw tooLarge(maxBytes);
    chunks.push(chunk);
    if (size <= IN_MEMORY_BYTES) return;
    file ??= openNameless(tempFolder);
    for (const each of chunks.splice(0)) writeFileSync(file, each);
  }

  const body: ReceivedBody = {
    read() {
      if (file === undefined) return chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks);
      const bytes = Buffer.alloc(size);
      readSync(file, bytes, 0, size, 0);
      return bytes;
    },
    close() {
      if (file !== undefined) closeSync(file);
      file = undefined;
    },
  };

  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => {
      outgoing.setHeader("connection", "close");
      fail(new Refusal(408, "REQUEST_TIMEOUT", "The body stopped coming. Send it again."));
    }, STALL_MS);
    function onData(chunk: Buffer): void {
      try {
        keep(chunk);
        if (size !== length) timer.refresh();
      } catch (error) {
        fail(error);
      }
    }
    function fail(error: unknown): void {
      clearTimeout(timer);
      incoming.off("data", onData);
      body.close();
      reject(error);
    }
    incoming.on("data", onData);
    incoming.on("error", () => fail(new Refusal(400, "BAD_REQUEST", "The client left before the body's end.")));
    incoming.on("end", () => {
      clearTimeout(timer);
      resolve(body);
    });
  });
}

function openNameless(folder: string): number {
  const path = join(folder, `handloom-body-${randomUUID()}`);
  const file = openSync(path, "wx+", 0o600);
  unlinkSync(path);
  return file;
}

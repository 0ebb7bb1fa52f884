import type { Readable } from "node:stream";
import { type DataCallback, type Disposable, StreamMessageReader } from "vscode-jsonrpc/node";
import { formatBytes } from "../../../core/index.js";

const MAX_MESSAGE_BYTES = 128_000_000;

/** Reads the messages of a language server or a debug adapter. The library's reader would gather one without end. */
export class BoundedReader extends StreamMessageReader {
  private unread = 0;

  constructor(input: Readable, onTooLarge: (fault: string) => void) {
    super(input);
    // Its timer would keep Handloom alive after half a message.
    this.partialMessageTimeout = 0;
    input.on("data", (chunk: Buffer) => {
      this.unread += chunk.length;
      if (this.unread <= MAX_MESSAGE_BYTES) return;
      // The rest is dropped, so that the program can end.
      input.removeAllListeners("data").resume();
      onTooLarge(`It sent a message of over ${formatBytes(MAX_MESSAGE_BYTES)}`);
    });
  }

  override listen(callback: DataCallback): Disposable {
    return super.listen((message) => {
      this.unread = 0;
      callback(message);
    });
  }
}

import { once } from "node:events";
import { ReadBuffer, type Transport } from "@modelcontextprotocol/client";
import { codeOf, messageOf, quotingLongIntegers } from "../../core/index.js";
import { keepLastWords, startTethered } from "../../host/processes/companion.js";
import { unmark } from "./integers.js";
import { type Link, MAX_MESSAGE_BYTES, NESTED, type StdioTarget, TOO_LARGE } from "./link.js";

const SHOWN_LINES = 12;

/**
 * A server as a child process. Its stderr is kept for errors, and it ends with Handloom, even after a `kill -9`.
 * The SDK's own transport parses each line before it could be kept from rounding.
 */
export function stdioLink({ argv, env, cwd }: StdioTarget): Link {
  const { child, ended, end } = startTethered({ argv, env: { ...env, [NESTED]: "1" } }, cwd);
  const lastWords = keepLastWords(child.stderr);
  const started = once(child, "spawn");
  const gone = once(ended, "abort");
  child.stdin.on("error", () => {});

  let wasTooLarge = false;

  async function listen(): Promise<void> {
    const buffer = new ReadBuffer({ maxBufferSize: MAX_MESSAGE_BYTES });
    for await (const lines of quotingLongIntegers(child.stdout, MAX_MESSAGE_BYTES)) {
      wasTooLarge = lines.length > MAX_MESSAGE_BYTES;
      buffer.append(lines);
      for (let hasMore = true; hasMore; ) {
        try {
          const message = buffer.readMessage();
          if (message) transport.onmessage?.(message);
          else hasMore = false;
        } catch (error) {
          // Such as a log line in JSON.
          transport.onerror?.(error as Error);
        }
      }
    }
    await gone;
  }

  const transport: Transport = {
    async start() {
      await started;
      void listen()
        .catch(end)
        .finally(() => transport.onclose?.());
    },
    send: async (message) => void child.stdin.write(`${unmark(JSON.stringify(message))}\n`),
    close: end,
  };

  return {
    transport,
    explain(error) {
      if (wasTooLarge) return TOO_LARGE;
      if (codeOf(error) === "ENOENT") return `${argv[0]} was not found. Install it, or give its whole path.`;
      const tail = lastWords(SHOWN_LINES).join("\n");
      return `${messageOf(error)}.${tail && ` The end of its stderr:\n${tail}`}`;
    },
    async leave() {
      child.stdin.end();
      await gone;
    },
  };
}

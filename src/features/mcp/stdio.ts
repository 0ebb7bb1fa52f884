import type { Readable } from "node:stream";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { codeOf, messageOf } from "../../core/errors.js";
import { keepLastWords } from "../../host/processes/companion.js";
import { tether } from "../../host/processes/reaper.js";
import { type Link, NESTED, type StdioTarget } from "./link.js";

const MAX_MESSAGE_BYTES = 64 * 1024 * 1024;
const SHOWN_LINES = 12;

/** A server as a child process. Its stderr is kept for errors, and it ends with Handloom, even after a `kill -9`. */
export function stdioLink({ argv: [command = "", ...args], env, cwd }: StdioTarget): Link {
  const { env: mark, end } = tether();
  const transport = new StdioClientTransport({
    command,
    args,
    cwd,
    env: { ...env, ...mark, [NESTED]: "1" } as Record<string, string>,
    stderr: "pipe",
    maxBufferSize: MAX_MESSAGE_BYTES,
  });
  const lastWords = keepLastWords(transport.stderr as Readable);

  return {
    transport,
    explain(error) {
      if (codeOf(error) === "ENOENT") return `${command} was not found. Install it, or give its whole path.`;
      const tail = lastWords(SHOWN_LINES).join("\n");
      return `${messageOf(error)}.${tail && ` The end of its stderr:\n${tail}`}`;
    },
    leave: () => transport.close(),
    end,
  };
}

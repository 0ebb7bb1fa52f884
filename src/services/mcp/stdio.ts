import type { Readable } from "node:stream";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { codeOf, messageOf } from "../../core/errors.js";
import { cleanOutput } from "../../core/output.js";
import { newMark } from "../../host/shell/processes.js";
import { createReaper } from "../../host/shell/reaper.js";
import { type Link, NESTED, type StdioTarget } from "./link.js";

const MAX_MESSAGE_BYTES = 64 * 1024 * 1024;
const KEPT_CHARACTERS = 8000;
const SHOWN_LINES = 12;

/** A server as a child process. Its stderr is kept for errors, and it ends with Handloom, even after a `kill -9`. */
export function stdioLink({ argv: [command = "", ...args], env, cwd }: StdioTarget): Link {
  const mark = newMark();
  const reaper = createReaper("/usr/bin:/bin");
  reaper.hold(mark);
  const transport = new StdioClientTransport({
    command,
    args,
    cwd,
    env: { ...(env as Record<string, string>), [mark]: "1", [NESTED]: "1" },
    stderr: "pipe",
    maxBufferSize: MAX_MESSAGE_BYTES,
  });

  let stderr = "";
  (transport.stderr as Readable).setEncoding("utf8").on("data", (text: string) => {
    stderr += text;
    // The cut line goes whole, since half a secret would not be recognised.
    if (stderr.length > KEPT_CHARACTERS) stderr = stderr.slice(-KEPT_CHARACTERS).replace(/^.*/, "");
  });

  return {
    transport,
    explain(error) {
      if (codeOf(error) === "ENOENT") return `${command} was not found. Install it, or give its whole path.`;
      const tail = cleanOutput(stderr).trim().split("\n").slice(-SHOWN_LINES).join("\n");
      return `${messageOf(error)}.${tail && ` The end of its stderr:\n${tail}`}`;
    },
    leave: () => transport.close(),
    end: reaper.close,
  };
}

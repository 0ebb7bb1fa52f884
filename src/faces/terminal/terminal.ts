import { createInterface } from "node:readline";
import { openSession, type SessionOptions } from "../../assemble/session.js";
import type { Runtime } from "../../assemble/types.js";
import { print, showNotice } from "../cli/output.js";

export async function runTerminal(runtime: Runtime, options: SessionOptions): Promise<number> {
  const session = await openSession(runtime, options);
  for await (const line of createInterface({ input: process.stdin })) {
    for await (const event of session.run(line)) {
      showNotice(event);
      if (event.type === "turn_end") print(event.error ?? event.answer);
    }
  }
  await session.close();
  return 0;
}

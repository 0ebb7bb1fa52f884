import { Worker as Thread } from "node:worker_threads";
import { messageOf, summarise, ToolError } from "../../core/index.js";
import { serve } from "../../host/processes/workers/serve.js";
import type { ExtractRequest } from "./extract.js";
import { readDocument } from "./formats/index.js";

/** A PDF's streams expand outside the heap and its limit, and meanwhile this thread can check nothing. */
const MEMORY_WATCH = `setInterval(() => process.memoryUsage.rss() < 1e9 || process.kill(process.pid, "SIGKILL"), 100)`;
new Thread(MEMORY_WATCH, { eval: true }).unref();

serve((job: ExtractRequest) =>
  readDocument(job).catch((error) => {
    if (error instanceof ToolError) throw error;
    throw new ToolError(
      `It is damaged (${summarise(messageOf(error), 100).replace(/\.( .*)?$/, "")}). Ask for another copy.`,
    );
  }),
);

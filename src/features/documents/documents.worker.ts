import { setFlagsFromString } from "node:v8";
import { messageOf, summarise, ToolError } from "../../core/index.js";
import { serve } from "../../host/processes/workers/serve.js";
import type { BatchRequest } from "./extract.js";
import { readBatch } from "./formats/index.js";

// A PDF's streams expand in WebAssembly's memory, outside the heap and its limit. This is 1 GiB.
setFlagsFromString("--wasm-max-mem-pages=16384");

serve((request: BatchRequest) =>
  readBatch(request).catch((error) => {
    if (error instanceof ToolError) throw error;
    throw new ToolError(
      `It is damaged (${summarise(messageOf(error), 100).replace(/\.( .*)?$/, "")}). Ask for another copy.`,
    );
  }),
);

import { setFlagsFromString } from "node:v8";
import { messageOf, summarise, ToolError } from "../../core/index.js";
import { serve } from "../../host/processes/workers/serve.js";
import type { BatchRequest } from "./extract.js";
import { readBatch } from "./formats/index.js";

// A PDF's streams expand in WebAssembly's memory, outside the heap and its limit. This is 1 GiB.
setFlagsFromString("--wasm-max-mem-pages=16384");
// Most workers read a few pages, and optimising their code would cost half as much again as reading them. These make V8
// wait until a function has run far longer, and check only the parts of PDFium that are called.
for (const flag of ["--interrupt-budget=1000000", "--wasm-tiering-budget=100000000", "--wasm-lazy-validation"])
  setFlagsFromString(flag);

serve((request: BatchRequest) =>
  readBatch(request).catch((error) => {
    if (error instanceof ToolError) throw error;
    throw new ToolError(
      `It is damaged (${summarise(messageOf(error), 100).replace(/\.( .*)?$/, "")}). Ask for another copy.`,
    );
  }),
);

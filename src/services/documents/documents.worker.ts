import { extractText } from "unpdf";
import { serve } from "../workers/serve.js";
import { containerOf } from "./detect.js";
import type { Document } from "./document.js";
import type { Job } from "./extract.js";

serve(async ({ bytes }: Job): Promise<Document | undefined> => {
  if (containerOf(bytes) !== "pdf") return undefined;
  return { format: "pdf", pages: (await extractText(new Uint8Array(bytes))).text };
});

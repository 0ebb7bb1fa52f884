import { Defuddle } from "defuddle/node";
import { serve } from "../workers/serve.js";
import { parseDocument } from "./document.js";
import type { Job } from "./html.js";

serve(async (job: Job): Promise<string> => {
  const document = parseDocument(job.html);
  if ("selector" in job) {
    const texts = document.querySelectorAll(job.selector).map((element) => element.textContent);
    return texts.join("\n").trim();
  }
  // With `useAsync` it would call outside services of its own.
  const { title, content } = await Defuddle(document, job.url, { markdown: true, useAsync: false });
  return title && content.trim() ? `# ${title}\n\n${content.trim()}` : content.trim();
});

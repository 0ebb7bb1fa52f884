import { Defuddle } from "defuddle/node";
import { serve } from "../../host/processes/workers/serve.js";
import { parseDocument } from "./document.js";
import type { HtmlRequest } from "./html.js";

/** Defuddle's guesses at clutter suit news pages. From a manual they take names, warnings and whole sections. */
const NO_GUESSING = {
  removeExactSelectors: false,
  removePartialSelectors: false,
  removeContentPatterns: false,
  removeLowScoring: false,
};
/** What a page itself marks as no part of its text, and what a model cannot read. */
const CLUTTER = `nav, footer, dialog, noscript, select, [role=navigation], [role=banner], [role=dialog], a.headerlink,
  div#sidebar, div.sidebar, iframe, img[src^="data:"],
  [hidden]:not([role=tabpanel]), [aria-hidden=true]:not([role=tabpanel], [class*=math])`;

serve(async (job: HtmlRequest): Promise<string> => {
  const document = parseDocument(job.html);
  if ("selector" in job) {
    const texts = document.querySelectorAll(job.selector).map((element) => element.textContent);
    return texts.join("\n").trim();
  }
  for (const element of document.querySelectorAll(CLUTTER)) element.remove();
  // With `useAsync` it would call outside services of its own.
  const { title, content } = await Defuddle(document, job.url, { ...NO_GUESSING, markdown: true, useAsync: false });
  return title && content.trim() ? `# ${title}\n\n${content.trim()}` : content.trim();
});

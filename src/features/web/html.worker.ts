import { serve } from "../../host/processes/workers/serve.js";
import { parseDocument } from "./document.js";
import type { HtmlSelection } from "./html.js";

serve(({ html, selector }: HtmlSelection): string => {
  const texts = parseDocument(html)
    .querySelectorAll(selector)
    .map((element) => element.textContent);
  return texts.join("\n").trim();
});

import { formatBytes, objectOf, ToolError } from "../../../core/index.js";
import type { WebResponse } from "../../../host/net/request.js";
import { about, compileText, compileUrl, defineKind, TEXT } from "../../../workflow/index.js";
import { attemptRequest, unlessFailed } from "./failure.js";

export const scraper = defineKind({
  key: "scraper",
  isUnwatched: () => true,
  description: "Fetches a page's source, the text that a CSS selector matches in it, or a document's text.",
  output: "`{content, url, status, json}`. A status of 400 or more fails.",
  schema: objectOf(["url"], { url: about(TEXT, "The page or document."), selector: about(TEXT, "A CSS selector.") }),
  timeout: { ms: 30_000 },

  compile(_, field) {
    const target = compileUrl(field.at("url"));
    const chosen = compileText(field.at("selector"));

    return async (scope) => {
      const { call, run } = scope;
      const { url, isTrusted } = target(scope);
      const selector = chosen(scope).trim();

      async function outputOf(response: WebResponse): Promise<object> {
        if (response.isCut)
          throw new ToolError(
            `The page is larger than ${formatBytes(response.body.length)}. Raise [web.fetch] max_size_bytes.`,
          );

        const { documentText } = await import("../attachment.js");
        const document = await documentText(response, run.services.host, call.signal);
        const html = (await import("../content.js")).bodyText(response);
        const { select } = await import("../html.js");
        const content =
          document ?? (selector ? await select({ html, selector }, run.services.host, call.signal) : html);
        const output = { content, url, status: response.status };
        return { ...output, json: JSON.stringify(output) };
      }
      return unlessFailed(await attemptRequest({ url, isTrusted }, scope), outputOf, ["status"], scope);
    };
  },
});

// DuckDuckGo has no search API, so this reads its page for browsers without JavaScript.
import type { Call } from "../../core/index.js";
import { FORM } from "../../host/net/headers.js";
import type { ServiceClient } from "../../host/net/service.js";
import { parseDocument } from "./document.js";
import type { WebHit } from "./hits.js";

export async function search(client: ServiceClient, q: string, call: Call): Promise<WebHit[]> {
  const { status, text } = await client.send({ path: "/html/", data: { q }, headers: { "content-type": FORM } }, call);
  const page = parseDocument(text);
  const hits = page.querySelectorAll(".web-result:not(.result--ad)").flatMap((result) => {
    const link = result.querySelector("a.result__a");
    const url = targetOf(link?.getAttribute("href") ?? "");
    const snippet = result.querySelector(".result__snippet")?.textContent.trim() ?? "";
    return link && url ? [{ title: link.textContent.trim(), url, snippet }] : [];
  });
  // The status alone does not tell: an empty list comes as 200 or as 202, and so does a challenge. A 202 may also have no page.
  if (hits.length > 0 || page.querySelector(".no-results, .result--no-result")) return hits;
  const isChallenge = status === 202 || page.querySelector("#challenge-form, .anomaly-modal");
  const cause = isChallenge ? "it is rate limiting this address" : "its page has no list of results";
  throw client.failure(
    `${cause}. Use wikipedia, or web_fetch on a known URL. The user can set tavily or brave, with its key, under [web.search]`,
  );
}

/** Links may lead through DuckDuckGo's own redirect. */
function targetOf(href: string): string | null {
  const redirect = /^(?:https?:)?(?:\/\/duckduckgo\.com)?\/l\/\?(.*)/.exec(href);
  return redirect ? new URLSearchParams(redirect[1]).get("uddg") : href;
}

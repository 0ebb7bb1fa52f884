import { parseHTML } from "linkedom";

/** The little of the DOM that is used here. The project is compiled without the browser's types. */
export interface PageElement {
  textContent: string;
  getAttribute(name: string): string | null;
  querySelector(selector: string): PageElement | null;
  querySelectorAll(selector: string): PageElement[];
}

export function parseDocument(html: string): PageElement {
  const isWhole = /<html[\s>]/i.test(html) && /<body[\s>]/i.test(html);
  // A browser reads on past these end tags.
  return parseHTML(isWhole ? html.replace(/<\/(body|html)\s*>/gi, "") : completed(html)).document;
}

/** HTML may leave its outer tags out, and linkedom does not supply them. */
function completed(html: string): string {
  const [title = ""] = /<title>[^<]*<\/title>/i.exec(html) ?? [];
  const body = html.replace(title, "").replace(/<(!doctype|\/?html|\/?head|\/?body)(\s[^<>]*)?>/gi, "");
  return `<html><head>${title}</head><body>${body}</body></html>`;
}

import { parseHTML } from "linkedom";

/** The little of the DOM that is used here. The project is compiled without the browser's types. */
export interface Element {
  textContent: string;
  getAttribute(name: string): string | null;
  querySelector(selector: string): Element | null;
  querySelectorAll(selector: string): Element[];
}

export function parseDocument(html: string): Element {
  // HTML may leave these tags out, and linkedom does not supply them.
  const isWhole = /<html[\s>]/i.test(html) && /<body[\s>]/i.test(html);
  const body = isWhole
    ? html
    : `<html><body>${html.replace(/<!doctype html>|<\/?(html|head|body)\b[^<>]*>/gi, "")}</body></html>`;
  return parseHTML(body).document;
}

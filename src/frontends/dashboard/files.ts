import { readFileSync } from "node:fs";

const ICON = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 20 20" stroke="#6366d9" stroke-width="3" stroke-linecap="round"><path d="M7 2v16M13 2v16M2 7h16M2 13h16"/></svg>`;

/** The page and what it loads, by path. They are read once, so that an upgrade cannot change them under the server. */
export function pageFiles(token: string): Map<string, { type: string; body: string }> {
  const built = (name: string): string => readFileSync(new URL(`./dashboard/${name}`, import.meta.url), "utf8");
  const html = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Handloom</title>
<link rel="icon" href="data:image/svg+xml,${encodeURIComponent(ICON)}">
<link rel="stylesheet" href="/page.css?token=${token}">
<script type="module" src="/page.js?token=${token}"></script>
<body><noscript>The dashboard needs JavaScript.</noscript></body>
</html>`;
  return new Map([
    ["/", { type: "text/html", body: html }],
    ["/page.css", { type: "text/css", body: built("page.css") }],
    ["/page.js", { type: "text/javascript", body: built("page.js") }],
  ]);
}

/** Whether the whole of `text` matches, where `*` stands for any run of characters. It never backtracks. */
export function matchesWildcard(pattern: string, text: string): boolean {
  const [first = "", ...rest] = pattern.split("*");
  const last = rest.pop();
  if (last === undefined) return text === first;
  if (!text.startsWith(first)) return false;
  let at = first.length;
  for (const piece of rest) {
    const found = text.indexOf(piece, at);
    if (found < 0) return false;
    at = found + piece.length;
  }
  return text.length - last.length >= at && text.endsWith(last);
}

/** `*.x.com` also covers `x.com`. Both are in lower case. */
export function coversDomain(pattern: string, domain: string): boolean {
  return matchesWildcard(pattern, domain) || pattern === `*.${domain}`;
}

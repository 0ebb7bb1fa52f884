/** What a file's first bytes can tell. A ZIP archive must be opened to know whether it is a document. */
export type Container = "pdf" | "rtf" | "zip" | "ole";

const SIGNATURES: [RegExp, Container][] = [
  [/^(\xef\xbb\xbf)?\s*%PDF-\d/, "pdf"],
  [/^(\xef\xbb\xbf)?\s*\{\\rtf/, "rtf"],
  [/^PK\cC\cD/, "zip"],
  // Old Office files, and new ones that have a password.
  [/^\xd0\xcf\cQ\xe0\xa1\xb1\cZ\xe1/, "ole"],
];

/** Undefined for a file that is surely no document. */
export function containerOf(start: Buffer): Container | undefined {
  const text = start.toString("latin1", 0, 64);
  return SIGNATURES.find(([signature]) => signature.test(text))?.[1];
}

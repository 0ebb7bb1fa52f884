/** What a file's first bytes can tell. A ZIP archive must be opened to know whether it is a document. */
export type Container = "pdf" | "rtf" | "zip" | "ole";

const CONTAINERS: [RegExp, Container][] = [
  [/^(\xef\xbb\xbf)?\s*%PDF-\d/, "pdf"],
  // Readers accept a kilobyte of other output before it. A text that only quotes the line has no binary one after it.
  [/\n%PDF-\d\.\d[\r\n]+%[\x80-\xff]{4}[^\n]{0,20}[\r\n]/, "pdf"],
  [/^(\xef\xbb\xbf)?\s*\{\\rtf/, "rtf"],
  [/^PK\cC\cD/, "zip"],
  // Old Office files, and new ones that have a password.
  [/^\xd0\xcf\cQ\xe0\xa1\xb1\cZ\xe1/, "ole"],
];

/** Undefined for a file that is surely no document. */
export function containerOf(start: Buffer): Container | undefined {
  const text = start.toString("latin1", 0, 1100);
  return CONTAINERS.find(([signature]) => signature.test(text))?.[1];
}

/** The formats that model providers accept, by their first bytes. */
const IMAGES: [RegExp, string][] = [
  [/^89504e470d0a1a0a/, "image/png"],
  [/^ffd8ff/, "image/jpeg"],
  [/^474946383[79]61/, "image/gif"],
  [/^52494646.{8}57454250/, "image/webp"],
];

export function imageTypeOf(bytes: Buffer): string | undefined {
  const start = bytes.toString("hex", 0, 12);
  return IMAGES.find(([signature]) => signature.test(start))?.[1];
}

/** JSON has no signature, so the name counts. */
export function isNotebook(path: string): boolean {
  return /\.ipynb$/i.test(path);
}

import { posix } from "node:path";
import querystring from "node:querystring";
import { type Archive, encrypted } from "./archive.js";
import { parseHtml, readHtml } from "./html/convert.js";
import { tellingRules } from "./html/styles.js";
import { joinBlocks } from "./markdown.js";
import { type Element, findAll, indexBy } from "./tree.js";

/** The chapters in the order of the book's spine. */
export async function readEpub(archive: Archive): Promise<string> {
  const [rootFile] = findAll(await archive.xml("META-INF/container.xml"), "rootfile");
  const packagePath = rootFile?.attributes["full-path"] ?? "";
  const book = await archive.xml(packagePath);
  const items = indexBy(book, "item", "id");
  // Books that anyone may read often have their fonts listed here.
  const ciphers = findAll(await archive.xml("META-INF/encryption.xml"), "CipherReference");
  const locked = new Set(ciphers.map(({ attributes }) => pathOf("", attributes.URI)));
  const sheets = new Map<string, string[]>();

  function pathOf(from: string, href = ""): string {
    const address = posix.join(posix.dirname(from), href);
    return archive.has(address) ? address : querystring.unescape(address);
  }

  async function linkedRules(chapter: Element, from: string): Promise<string[]> {
    const links = findAll(chapter, "link").filter(({ attributes }) => attributes.rel === "stylesheet");
    const paths = links.map(({ attributes }) => pathOf(from, attributes.href));
    for (const path of paths) if (!sheets.has(path)) sheets.set(path, tellingRules(await archive.text(path)));
    return paths.flatMap((path) => sheets.get(path) ?? []);
  }

  const chapters: string[] = [];
  const notes: string[] = [];
  for (const { attributes } of findAll(book, "itemref")) {
    const { href = "", "media-type": type = "html" } = items.get(attributes.idref)?.attributes ?? {};
    const path = pathOf(packagePath, href);
    if (locked.has(path)) throw encrypted();
    if (!archive.has(path)) throw new Error(`the chapter ${path} is missing`);
    if (!type.includes("html")) continue;
    const root = parseHtml(await archive.text(path));
    chapters.push(readHtml(root, { notes, rules: await linkedRules(root, path) }));
  }
  return joinBlocks([...chapters, notes.join("\n")]);
}

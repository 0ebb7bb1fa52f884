import { posix } from "node:path";
import { type Archive, encrypted } from "./archive.js";
import { parseHtml, readHtml } from "./html/convert.js";
import { joinBlocks } from "./markdown.js";
import { findAll, indexBy } from "./tree.js";

/** The chapters in the order of the book's spine. */
export async function readEpub(archive: Archive): Promise<string> {
  const [rootFile] = findAll(await archive.xml("META-INF/container.xml"), "rootfile");
  const packagePath = rootFile?.attributes["full-path"] ?? "";
  const book = await archive.xml(packagePath);
  const items = indexBy(book, "item", "id");
  // Books that anyone may read often have their fonts listed here.
  const locked = indexBy(await archive.xml("META-INF/encryption.xml"), "CipherReference", "URI");

  const chapters: string[] = [];
  const notes: string[] = [];
  for (const { attributes } of findAll(book, "itemref")) {
    const { href = "", "media-type": type = "html" } = items.get(attributes.idref)?.attributes ?? {};
    const address = posix.join(posix.dirname(packagePath), href);
    const path = archive.has(address) ? address : decodeURIComponent(address);
    if (locked.has(address) || locked.has(path)) throw encrypted();
    if (!archive.has(path)) throw new Error(`the chapter ${path} is missing`);
    if (type.includes("html")) chapters.push(readHtml(parseHtml(await archive.text(path)), { notes }));
  }
  return joinBlocks([...chapters, notes.join("\n")]);
}

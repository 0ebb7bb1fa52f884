import { posix } from "node:path";
import type { Archive } from "../archive.js";
import { joinBlocks, margins } from "../markdown.js";
import type { FormatReader } from "../reader.js";
import { child, type Element, findAll } from "../tree.js";
import { type ContentReader, createContentReader } from "./content.js";

export async function readOdt(archive: Archive): Promise<string> {
  const { body, styles, blocks, notes } = await open(archive);
  return joinBlocks([blocks(body), notes.join("\n"), margins(findAll(styles, "header", "footer").map(blocks))]);
}

export async function openOdp(archive: Archive): Promise<FormatReader> {
  const { body, blocks, notes } = await open(archive);
  const slides = findAll(body, "page");
  async function read(page: number): Promise<string[]> {
    const [text, spoken] = [blocks(slides[page - 1]), blocks(child(slides[page - 1], "notes"))];
    return [joinBlocks([text, spoken && `[Speaker notes]\n${spoken}`, notes.splice(0).join("\n")])];
  }
  return { format: "odp", pages: { unit: "Slide", count: slides.length }, read };
}

async function open(archive: Archive): Promise<ContentReader & { body: Element | undefined; styles: Element }> {
  const content = await archive.xml("content.xml");
  const formulas = new Map<string | undefined, Element | undefined>();
  for (const { attributes } of findAll(content, "object")) {
    const part = await archive.xml(posix.join(attributes.href ?? "missing", "content.xml"));
    formulas.set(attributes.href, child(part, "math"));
  }
  const styles = await archive.xml("styles.xml");
  return { ...createContentReader([styles, content], formulas), styles, body: findAll(content, "body")[0] };
}

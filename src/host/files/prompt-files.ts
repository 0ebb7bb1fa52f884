import { join } from "node:path";
import { foldName, formatBytes, messageOf, nameSome, summarise, ToolError } from "../../core/index.js";
import { locateRepository } from "../git/locate.js";
import type { Host } from "../host.js";
import { firstThatFit } from "../store/limits.js";
import { decodeText } from "./encoding.js";
import { ancestorsOf, isWithin } from "./paths.js";
import { readRegular } from "./regular.js";

const MAX_FILE_BYTES = 256_000;
const MAX_LISTING_BYTES = 4000;
const DESCRIPTION_LENGTHS = [400, 200, 100, 50];

/** A Markdown file with front matter: an agent or a skill. */
export interface PromptFile {
  path: string;
  /** By folded key, so that `max-steps` and `maxSteps` are both `maxsteps`. */
  fields: Record<string, unknown>;
  body: string;
}

export interface Described {
  name: string;
  description: string;
}

export interface PromptFiles<Item> {
  items: Item[];
  /** A sentence for each file that was passed over. */
  faults: string[];
}

/** These folders under the working folder, then under each folder up to the top of its repository. */
export function projectFolders(cwd: string, names: string[]): string[] {
  const top = locateRepository(cwd)?.top ?? cwd;
  const roots = ancestorsOf(cwd)
    .filter((folder) => isWithin(top, folder))
    .reverse();
  return roots.flatMap((root) => names.map((name) => join(root, name)));
}

/** Reads each file as an item. Of two with one name, the first wins. */
export async function collect<Item extends Described>(
  files: string[],
  host: Host,
  interpret: (document: PromptFile) => Item,
): Promise<PromptFiles<Item>> {
  const { items, faults }: PromptFiles<Item> = { items: [], faults: [] };
  for (const path of new Set(files)) {
    try {
      const item = interpret(await readDocument(path, host));
      if (!named(items, item.name)) items.push(item);
    } catch (error) {
      faults.push(`${host.paths.show(path)} is ignored: ${messageOf(error)}`);
    }
  }
  return { items, faults };
}

export function named<Item extends Described>(items: Item[], name: string): Item | undefined {
  return items.find((item) => foldName(item.name) === foldName(name));
}

export async function readDocument(path: string, { paths, secrets }: Host): Promise<PromptFile> {
  const real = paths.resolve(path);
  // A cloned project could link this name to a private file.
  if (!/\.md$/i.test(real)) throw new ToolError("it links to a file that is not Markdown.");
  if (paths.isClosed(real)) throw new ToolError("it is closed to reading.");
  const source = readRegular(real, "it", MAX_FILE_BYTES);
  if (!source) throw new ToolError("it no longer exists.");
  if (source.size > MAX_FILE_BYTES) throw new ToolError(`it is larger than ${formatBytes(MAX_FILE_BYTES)}.`);

  const text = (await decodeText(source.start)).replace(/\r\n?/g, "\n").trim();
  if (!text) throw new ToolError("it is empty.");
  const { splitFrontMatter } = await import("./front-matter.js");
  return { path, ...secrets.redactDeep(splitFrontMatter(text)) };
}

export function textOf(value: unknown): string | undefined {
  return String(value ?? "").trim() || undefined;
}

/** A line an item, for the system prompt. The more there are, the shorter their descriptions get. */
export function listing(items: Described[]): string {
  const candidates = DESCRIPTION_LENGTHS.map((length) =>
    items.map(({ name, description }) => `- ${name}: ${summarise(description, length)}`).join("\n"),
  );
  const fitting = candidates.find((text) => Buffer.byteLength(text) <= MAX_LISTING_BYTES);
  if (fitting !== undefined) return fitting;
  const names = items.map(({ name }) => name);
  return nameSome(names, firstThatFit(names, MAX_LISTING_BYTES, (name) => `${name},`).length);
}

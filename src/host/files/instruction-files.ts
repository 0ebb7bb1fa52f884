// The files in which users and projects keep their instructions.

import { dirname, join } from "node:path";
import { headOf, lines } from "../../core/index.js";
import type { Host } from "../host.js";
import { decodeText } from "./encoding.js";
import { ancestorsOf, isWithin, targetOf } from "./paths.js";
import { entriesMatching, filesUnder, readRegular } from "./regular.js";

const FILE_NAME = /^(agents|claude(\.local)?)\.md$/i;
const MAX_FILE_BYTES = 32 * 1024;
const MAX_IMPORT_DEPTH = 5;
const MAX_IMPORTS = 50;
const CODE = /^ {0,3}(```|~~~)[\s\S]*?(^ {0,3}\1|$(?![\s\S]))|`[^`\n]+`/gm;
const IMPORT = /(?<=^|[\s(])@((?:\\ |\S)+)/g;

export interface Instructions {
  path: string;
  /** A section for each file: its own, then those that it imports. */
  sections: string[];
  /** The globs of a rule that holds only for some files, and the folder that they start from. */
  only?: { globs: string[]; root: string };
}

/** The user's files first, then the project's from the top down, so that the nearest has the last word. */
export async function startingInstructions(host: Host): Promise<Instructions[]> {
  const { home, userHome, cwd } = host.settings;
  const folders = new Set([home, userHome, ...ancestorsOf(cwd)]);
  const taken = new Set<string>();
  const found: Instructions[] = [];
  for (const folder of folders) found.push(...(await instructionsIn(folder, host, taken)));
  return found;
}

/** `taken` holds the texts so far, since one file often has two names. */
export async function instructionsIn(folder: string, host: Host, taken = new Set<string>()): Promise<Instructions[]> {
  const { settings, paths } = host;
  if (!targetOf(folder)?.isDirectory()) return [];
  const claude = join(folder, ".claude");
  const rules = filesUnder(join(claude, "rules"), /\.md$/i);
  const found: Instructions[] = [];
  for (const path of [...entriesMatching(claude, /^claude\.md$/i), ...entriesMatching(folder, FILE_NAME), ...rules]) {
    // A cloned project could link this name to a private file.
    const real = paths.resolve(path);
    const isStray = isWithin(settings.cwd, path) && !isWithin(settings.cwd, real) && !/\.md$/i.test(real);
    if (isStray || paths.isClosed(real)) continue;
    const whole = await textAt(real, host);
    const { body, globs } = rules.includes(path) ? await asRule(whole) : { body: whole, globs: [] };
    // A rule that may never apply must not take a text from one that does.
    const sections = await withImports(path, body, host, globs.length > 0 ? new Set(taken) : taken);
    const root = folder === settings.userHome ? settings.cwd : folder;
    if (sections.length > 0) found.push({ path, sections, only: globs.length > 0 ? { globs, root } : undefined });
  }
  return found;
}

async function textAt(real: string, { secrets }: Host): Promise<string> {
  const bytes = targetOf(real)?.isFile() && readRegular(real, real, MAX_FILE_BYTES * 32)?.start;
  if (!bytes) return "";
  let guess = "";
  const text = await decodeText(bytes, { onGuess: (notice) => (guess = `\n[${notice}]`) });
  return secrets.redact(text).replace(/\r\n?/g, "\n").trim() + guess;
}

/** Front matter that cannot be read stays in the text, and the rule then holds everywhere. */
async function asRule(text: string): Promise<{ body: string; globs: string[] }> {
  if (!text.startsWith("---")) return { body: text, globs: [] };
  try {
    const { fields, body } = (await import("./front-matter.js")).splitFrontMatter(text);
    const globs = [fields.paths ?? []].flat().flatMap((each) => String(each).split(/,(?![^{]*\})/));
    return { body, globs: globs.map((glob) => glob.trim()).filter(Boolean) };
  } catch {
    return { body: text, globs: [] };
  }
}

async function withImports(path: string, text: string, host: Host, taken: Set<string>, depth = 0): Promise<string[]> {
  if (!text || taken.has(text)) return [];
  taken.add(text);
  const { paths } = host;
  const shown = headOf(text, MAX_FILE_BYTES);
  const notes = shown === text ? [] : ["[Cut here. Read the file for the rest.]"];
  const imported: string[] = [];
  for (const [, word = ""] of shown.replace(CODE, "").matchAll(IMPORT)) {
    // Most words after an @ are a package's or a person's name, and no file.
    const name = word.replaceAll("\\ ", " ").replace(/[.,;:!?)]+$/, "");
    const real = name.includes("\0") ? "" : paths.resolve(name, dirname(path));
    if (!real || !targetOf(real)?.isFile()) continue;
    const refuse = (why: string): void => void notes.push(`[@${name} is not imported: ${why}.]`);
    if (!paths.mayRead(real)) refuse("it is closed to reading");
    else if (depth === MAX_IMPORT_DEPTH) refuse(`imports may nest ${MAX_IMPORT_DEPTH} deep`);
    else if (taken.size >= MAX_IMPORTS) refuse(`instructions may come from ${MAX_IMPORTS} files`);
    else {
      const content = await textAt(real, host).catch(() => "\0");
      if (content.includes("\0")) refuse("it cannot be read as text");
      else imported.push(...(await withImports(real, content, host, taken, depth + 1)));
    }
  }
  return [lines(`Instructions from ${path}:`, shown, ...notes), ...imported];
}

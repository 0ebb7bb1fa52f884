import { type AutocompleteItem, type AutocompleteProvider, fuzzyFilter } from "@earendil-works/pi-tui";
import type { Host } from "../../../host/host.js";
import type { Chat } from "../types.js";

const MAX_FILES = 20_000;
const MAX_SUGGESTIONS = 50;
const LISTING_MS = 5000;

export interface Completion extends AutocompleteProvider {
  /** Whether the newest suggestions were made for this draft. */
  isFor(text: string): boolean;
}

/** Completes `/commands`, their options, and `@files`. */
export function createCompletion(chat: Chat): Completion {
  let listing: { at: number; files: Promise<string[]> } | undefined;
  let suggestedFor = "";

  async function suggest(before: string, word: string, isFirstLine: boolean): Promise<AutocompleteItem[]> {
    if (word.startsWith("@")) {
      if (!listing || Date.now() - listing.at > LISTING_MS)
        listing = { at: Date.now(), files: listFiles(chat.runtime.host) };
      const files = fuzzyFilter(await listing.files, word.replace(/^@"?/, ""), (file) => file);
      return files.map((file) => ({ value: file.includes(" ") ? `@"${file}"` : `@${file}`, label: file }));
    }
    if (!isFirstLine || !before.startsWith("/")) return [];
    if (word === before) {
      const commands = chat.commands().filter(({ name }) => `/${name}`.toLowerCase().startsWith(word.toLowerCase()));
      return commands.map(({ name, description }) => ({ value: `/${name}`, label: `/${name}`, description }));
    }
    const options = chat.commands().find(({ name }) => before === `/${name} ${word}`)?.options ?? [];
    return options.filter((option) => word && option.startsWith(word)).map((value) => ({ value, label: value }));
  }

  return {
    isFor: (text) => text === suggestedFor,
    async getSuggestions(lines, row, column) {
      const [text, before] = [lines.join("\n"), lines[row]?.slice(0, column) ?? ""];
      const prefix = lastWord(before);
      const items = await suggest(before, prefix, row === 0);
      suggestedFor = text;
      // A word that is complete needs no list, and Enter then sends it.
      if (items.some(({ value }) => value === prefix)) return null;
      return { prefix, items: items.slice(0, MAX_SUGGESTIONS) };
    },
    applyCompletion(lines, row, column, { value }) {
      const line = lines[row] ?? "";
      const start = `${line.slice(0, column - lastWord(line.slice(0, column)).length)}${value} `;
      return { lines: lines.with(row, start + line.slice(column)), cursorLine: row, cursorCol: start.length };
    },
  };
}

function lastWord(text: string): string {
  return /(?<=^|\s)(@"[^"]*|\S*)$/.exec(text)?.[0] ?? "";
}

/** Shortest first, which is the order among equally good matches. */
async function listFiles({ search, paths, log }: Host): Promise<string[]> {
  const files: string[] = [];
  const call = { signal: AbortSignal.timeout(LISTING_MS), authorize: async () => ({}) };
  try {
    for await (const file of search.files({}, call)) if (files.push(paths.show(file)) === MAX_FILES) break;
  } catch (error) {
    log("listing for completion stopped", { error });
  }
  return files.filter((file) => !/\p{Cc}/u.test(file)).sort((a, b) => a.length - b.length || a.localeCompare(b));
}

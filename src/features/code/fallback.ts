import { plural } from "../../core/index.js";
import { ServerError } from "./lsp/connection.js";
import { MAX_PLACES } from "./syntax.js";
import type { CodeContext, Found } from "./types.js";

export const NO_SERVER = "No language server is running for this.";

interface Ways<Item> {
  /** Undefined where there is no server to ask. `files` are those that have one. */
  byServer(files: string[]): Promise<Found<Item> | undefined>;
  byText(): Promise<Found<Item>>;
  /** What an answer from the text alone lacks. */
  caveat: string;
}

/** Asks a server that knows the present files. Without its answer, the text gives one that says what it is. */
export async function answer<Item>({ servers }: CodeContext, ways: Ways<Item>): Promise<Found<Item>> {
  let reason = NO_SERVER;
  const start = Date.now();
  try {
    const answered = await ways.byServer(await servers.sync());
    if (answered?.items.length)
      return { ...answered, note: sentences(answered.note, await servers.doubt(start)) || undefined };
    if (answered) reason = "The language server found nothing.";
  } catch (error) {
    if (!(error instanceof ServerError)) throw error;
    reason = error.message;
  }
  const { items, note } = await ways.byText();
  const stop =
    items.length >= MAX_PLACES && `The search stopped at ${plural(MAX_PLACES, "line")}. Give a folder as path.`;
  return { items, note: sentences(`${reason} This is a syntactic search: ${ways.caveat}.`, note, stop) };
}

const sentences = (...parts: (string | false | undefined)[]): string => parts.filter(Boolean).join(" ");

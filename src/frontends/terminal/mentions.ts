import { randomUUID } from "node:crypto";
import { type Stats, statSync } from "node:fs";
import querystring from "node:querystring";
import { attempt, type Image, info, warning } from "../../core/index.js";
import type { Paths } from "../../host/files/paths.js";
import type { Chat } from "./types.js";

const MENTION = /(?<=^|[\s(])@(?:"([^"\n]+)"|(\S+))/g;

/**
 * Reads each `@path` of a message as the model would, so that it is gated, redacted and capped, and may be edited.
 * An `@word` that names nothing, such as a decorator, is only text.
 */
export async function readMentions(
  { runtime, session, display, pasted }: Chat,
  text: string,
  signal: AbortSignal,
): Promise<{ files: string[]; images?: Image[] }> {
  const { paths } = runtime.host;
  const mentioned = [...text.matchAll(MENTION)].flatMap(([, quoted, bare = ""]) => {
    const spellings = quoted ? [quoted] : [bare, bare.replace(/[.,:;!?)]+$/, "")];
    return spellings.find((path) => path && statsOf(path, paths)) ?? [];
  });
  const { conversation, model } = session;
  const turn = runtime.beginTurn({ session: conversation.id, title: "mention", model, signal, ask: display.ask });
  const files: string[] = [];
  const images = [...pasted].flatMap(([mark, image]) => (text.includes(mark) ? image : []));
  for (const path of new Set(mentioned)) {
    const call = statsOf(path, paths)?.isDirectory()
      ? { name: "list_files", arguments: { path } }
      : { name: "read_file", arguments: { file_path: path } };
    const result = await runtime.dispatcher.call({ id: randomUUID(), ...call }, turn);
    signal.throwIfAborted();
    await display.show(result.ok ? info(`Attached ${path}`) : warning(`${path} is not attached: ${result.text}`));
    if (result.images) images.push(...result.images);
    else if (result.ok) files.push(`The user attached ${path}:\n${result.text}`);
  }
  return { files, images: images.length > 0 ? images : undefined };
}

/** A file that is dropped on a terminal arrives as its path, quoted or escaped. An image's becomes a mention. */
export function mentionOfDropped(pasted: string, paths: Paths): string | undefined {
  const text = pasted.trim();
  if (!/^['"]?(\/|~\/|file:\/\/\/).*\.(png|jpe?g|gif|webp)['"]?$/i.test(text)) return undefined;
  const unquoted = /^(['"])(.*)\1$/.exec(text)?.[2] ?? text.replace(/\\(.)/g, "$1");
  const path = unquoted.startsWith("file:") ? querystring.unescape(unquoted.slice("file://".length)) : unquoted;
  if (!statsOf(path, paths)?.isFile() || path.includes('"')) return undefined;
  return /\s/.test(path) ? `@"${path}"` : `@${path}`;
}

function statsOf(path: string, paths: Paths): Stats | undefined {
  return attempt(() => statSync(paths.resolve(path)));
}

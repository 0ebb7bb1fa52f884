// The keys that reach outside the terminal: to the user's editor, and to the clipboard.
import { messageOf, warning } from "../../../core/index.js";
import type { Tty } from "../tty.js";
import type { Chat } from "../types.js";

function orWarn<T>({ display }: Chat, work: Promise<T>): Promise<T | undefined> {
  return work.catch((error) => void display.show(warning(messageOf(error))));
}

/** Undefined if the editor failed, which is shown. */
export function editOutside(chat: Chat, tty: Tty, text: string): Promise<string | undefined> {
  const edit = async (): Promise<string> =>
    (await import("../../../host/desktop/editor.js")).editText(chat.runtime.host, text);
  return orWarn(chat, tty.lend(edit));
}

/** Keeps the clipboard's image, and gives the mark that stands for it in a message. */
export async function pasteImage(chat: Chat): Promise<string | undefined> {
  const { readClipboardImage } = await import("../../../host/desktop/clipboard.js");
  const image = await orWarn(chat, readClipboardImage(chat.runtime.host));
  const mark = `[image ${chat.pasted.size + 1}]`;
  if (image) chat.pasted.set(mark, image);
  return image && mark;
}

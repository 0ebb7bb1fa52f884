// What the model is told at its next prompt of changes that the user took back. A scope is a folder or a session.
import { lines } from "../../core/index.js";
import type { Host } from "../../host/host.js";

const OPENING = "The user took back changes, so read files again before you edit them.";

export async function leaveWord({ store }: Host, scope: string, text: string): Promise<void> {
  const reminders = store.records<string>("reminder");
  await reminders.set(scope, "undo", `${(await reminders.get(scope, "undo")) ?? OPENING}\n${text}`);
}

export async function takeWord({ store }: Host, scopes: string[]): Promise<string> {
  const reminders = store.records<string>("reminder");
  const texts: (string | undefined)[] = [];
  for (const scope of scopes) {
    texts.push(await reminders.get(scope, "undo"));
    if (texts.at(-1)) await reminders.delete(scope, "undo");
  }
  return lines(...texts);
}

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { HandloomError } from "../../core/index.js";
import { decodeText } from "../files/encoding.js";
import type { Host } from "../host.js";

/** Lets the user change a text in their editor, which gets the terminal meanwhile. */
export async function editText({ settings: { env, home }, programs }: Host, text: string): Promise<string> {
  const editor = env.VISUAL || env.EDITOR || ["editor", "nano", "vi"].find(programs.find);
  if (!editor) throw new HandloomError("No editor was found. Set VISUAL or EDITOR.");
  // It starts where no model can write, so that it loads no settings of the model's making.
  const folder = await mkdtemp(join(home, "draft-"));
  const file = join(folder, "message.md");
  try {
    await writeFile(file, text);
    const options = { cwd: folder, env: { ...env, PATH: programs.path() }, stdio: "inherit" } as const;
    const [code, signal] = await once(spawn("/bin/sh", ["-c", `${editor} "$1"`, "sh", file], options), "exit");
    if (code === 127) throw new HandloomError(`The editor, ${editor}, was not found. Set VISUAL or EDITOR.`);
    if (code !== 0)
      throw new HandloomError(`${editor} ended with ${signal ?? `code ${code}`}, so the text is as it was.`);
    return (await decodeText(await readFile(file))).replaceAll("\r\n", "\n").trimEnd();
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

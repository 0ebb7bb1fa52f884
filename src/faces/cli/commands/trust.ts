import { join } from "node:path";
import { UsageError } from "../../../core/errors.js";
import { findProjectFile, locate, parseFile, readSettingsFile } from "../../../settings/load.js";
import { trust } from "../../../settings/trust.js";
import { type Flags, toOptions } from "../flags.js";
import { complain, print } from "../output.js";

/** Only a password that is one plain word: a mask over a shell's signs could hide a command. */
const URL_PASSWORD = /(?<=:\/\/[\w.%-]*:)[\p{L}\d_.%~!*+=,:^-]+(?=@)|(?<=[?&]password=)[\p{L}\d_.%~!*+=,:^-]+/gu;

export async function run(flags: Flags): Promise<number> {
  const place = locate(toOptions(flags));
  const settingsFile = findProjectFile(place);
  if (settingsFile) await parseFile(settingsFile, { warn: (text) => complain(`warning: ${text}`) });
  const files = [settingsFile, readSettingsFile(join(place.cwd, ".mcp.json"))].filter((file) => file !== undefined);
  if (files.length === 0)
    throw new UsageError(`There is nothing to trust: ${place.cwd} has no .handloom/config.toml or .mcp.json.`);

  for (const { path, text } of files) {
    // Escaped, not stripped: a control character could otherwise hide a line from the reader.
    const shown = text
      .replaceAll("\r\n", "\n")
      .replace(URL_PASSWORD, "[redacted:PASSWORD]")
      .replace(/[^\P{C}\t\n]/gu, (hidden) => `\\u{${hidden.codePointAt(0)?.toString(16)}}`);
    print(`# ${path}\n${shown.trimEnd()}\n`);
    trust(place.home, path, text);
  }
  print("Trusted, until the content changes.");
  return 0;
}

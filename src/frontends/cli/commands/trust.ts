import { basename, join } from "node:path";
import { formatBytes, plural, UsageError } from "../../../core/index.js";
import { type FolderContent, findProjectFolder, readFolder, USER_FOLDERS } from "../../../host/files/user-folders.js";
import { SCHEMA } from "../../../runtime/features.js";
import { findProjectFile, locate, parseFile, readSettingsFile } from "../../../settings/load.js";
import { trust } from "../../../settings/trust.js";
import { type Flags, toOptions } from "../flags.js";
import { complain, print } from "../output.js";

/** Only a password that is one plain word: a mask over a shell's signs could hide a command. */
const URL_PASSWORD = /(?<=:\/\/[\w.%-]*:)[\p{L}\d_.%~!*+=,:^-]+(?=@)|(?<=[?&]password=)[\p{L}\d_.%~!*+=,:^-]+/gu;

export async function run(flags: Flags): Promise<number> {
  const place = locate(toOptions(flags));
  const settingsFile = findProjectFile(place);
  if (settingsFile) await parseFile(settingsFile, { schema: SCHEMA, warn: (text) => complain(`warning: ${text}`) });
  const files = [settingsFile, readSettingsFile(join(place.cwd, ".mcp.json"))].filter((file) => file !== undefined);
  const folders = USER_FOLDERS.flatMap((name) => findProjectFolder(name, place) ?? []).map((path) => readFolder(path));
  if (files.length + folders.length === 0)
    throw new UsageError(
      `There is nothing to trust: ${place.cwd} has no .mcp.json, and no config.toml, extensions or workflows in .handloom.`,
    );

  for (const { path, text } of files) {
    show(path, text);
    trust(place.home, path, text);
  }
  for (const folder of folders) {
    showFolder(folder);
    trust(place.home, folder.path, folder.digest);
  }
  print("Trusted, until the content changes.");
  return 0;
}

function show(path: string, text: string): void {
  // Escaped, not stripped: a control character could otherwise hide a line from the reader.
  const shown = `# ${path}\n${text}`
    .replaceAll("\r\n", "\n")
    .replace(URL_PASSWORD, "[redacted:PASSWORD]")
    .replace(/[^\P{C}\t\n]/gu, (hidden) => `\\u{${hidden.codePointAt(0)?.toString(16)}}`);
  print(`${shown.trimEnd()}\n`);
}

/** Packages are counted, since nobody reads them here, and a component's `.env` holds secrets. */
function showFolder({ path, files }: FolderContent): void {
  const own = [...files].filter(([name]) => !name.split("/").includes("node_modules"));
  for (const [name, bytes] of own) {
    const isShown = !bytes.includes(0) && basename(name) !== ".env";
    show(join(path, name), isShown ? new TextDecoder().decode(bytes) : `(${formatBytes(bytes.length)}, not shown)`);
  }
  if (own.length < files.size)
    show(join(path, "node_modules"), `(${plural(files.size - own.length, "file")}, not shown)`);
}

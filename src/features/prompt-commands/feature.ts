import { join, relative } from "node:path";
import type { UserCommand } from "../../core/index.js";
import { collect, type PromptFile, projectFolders, readDocument, textOf } from "../../host/files/prompt-files.js";
import { filesUnder } from "../../host/files/regular.js";
import type { Host } from "../../host/host.js";
import type { Feature } from "../feature.js";

const BUILT_IN: UserCommand[] = [
  {
    name: "init",
    description: "Have the model write or improve AGENTS.md",
    run: async (input) => ({ prompt: (await import("./prompts.js")).initPrompt(input.trim()) }),
  },
  {
    name: "review",
    hint: "[branch, commit or path]",
    description: "Review the uncommitted changes",
    run: async (input) => ({ prompt: (await import("./prompts.js")).reviewPrompt(input.trim()) }),
  },
];

/** Each Markdown file in a `commands` folder is a `/name` that sends its text. It may take a built-in one's name. */
export const promptCommands: Feature = async ({ host, warn }) => {
  const { cwd, home, userHome } = host.settings;
  const folders = [
    ...projectFolders(cwd, [".handloom/commands", ".claude/commands"]),
    join(home, "commands"),
    join(userHome, ".claude/commands"),
  ];
  const names = new Map(
    folders.flatMap((folder) => filesUnder(folder, /\.md$/i).map((path) => [path, nameOf(relative(folder, path))])),
  );
  const { items, faults } = await collect([...names.keys()], host, (file) =>
    toCommand(names.get(file.path), file, host),
  );
  for (const fault of faults) warn(fault);
  return { commands: [...items, ...BUILT_IN] };
};

/** `git/sync.md` is `git:sync`. */
function nameOf(path: string): string {
  return path
    .replace(/\.md$/i, "")
    .replaceAll("/", ":")
    .replace(/[^\p{L}\d_:-]+/gu, "-");
}

function toCommand(name = "", { path, fields, body }: PromptFile, host: Host): UserCommand {
  const hint = Array.isArray(fields.argumenthint) ? `[${fields.argumenthint.join(" ")}]` : textOf(fields.argumenthint);
  const description = textOf(fields.description) ?? body.replace(/^#+ */, "").split("\n")[0] ?? "";
  return {
    name,
    description,
    hint,
    async run(input) {
      const { expand } = await import("./prompts.js");
      return { prompt: expand((await readDocument(path, host)).body, input.trim()) };
    },
  };
}

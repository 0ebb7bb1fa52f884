import { basename, dirname, join } from "node:path";
import { toBoolean } from "../../core/schema.js";
import { entriesMatching } from "../../host/files/folders.js";
import type { Host } from "../../host/host.js";
import {
  type Collection,
  collect,
  type Described,
  type Document,
  projectFolders,
  readDocument,
  textOf,
} from "../agents/documents.js";

const FOLDERS = [".handloom/skills", ".agents/skills", ".claude/skills"];

export interface Skill extends Described {
  path: string;
  /** False when only the user may start it. */
  isForModel: boolean;
}

/** The project's skills, then the user's. */
export function findSkills(host: Host): Promise<Collection<Skill>> {
  const { cwd, home, userHome } = host.settings;
  const folders = [
    ...projectFolders(cwd, FOLDERS),
    join(home, "skills"),
    ...[".agents/skills", ".claude/skills"].map((name) => join(userHome, name)),
  ];
  const files = folders
    .flatMap((folder) => entriesMatching(folder, /^[^.]/))
    .flatMap((folder) => entriesMatching(folder, /^skill\.md$/i));
  return collect(files, host, toSkill);
}

function toSkill({ path, fields, body }: Document): Skill {
  return {
    path,
    // The name is typed after a slash, where a space would end it.
    name: (textOf(fields.name) ?? basename(dirname(path))).replace(/\s+/g, "-"),
    description: textOf(fields.description) ?? body.replace(/^#+ */, "").split("\n")[0] ?? "",
    isForModel: !toBoolean(fields.disablemodelinvocation),
  };
}

/** The skill as the model gets it. `input` takes the place of `$ARGUMENTS`, or else follows the text. */
export async function skillText({ name, path }: Skill, input: string, host: Host): Promise<string> {
  const pieces = (await readDocument(path, host)).body.split(/\$ARGUMENTS(?!\[\d)/);
  const heading = `Follow the skill ${name}. Paths in it are relative to ${dirname(path)}.`;
  return [heading, pieces.join(input), pieces.length === 1 && input].filter(Boolean).join("\n\n");
}

import { basename, dirname, join } from "node:path";
import { defineTool, didYouMean, objectOf, type Tool, ToolError, toBoolean } from "../../core/index.js";
import type { Described, PromptFile, PromptFiles } from "../../host/files/prompt-files.js";
import { collect, listing, named, projectFolders, readDocument, textOf } from "../../host/files/prompt-files.js";
import { entriesMatching } from "../../host/files/regular.js";
import type { Host } from "../../host/host.js";
import type { Feature } from "../feature.js";

/** Those that other agents read too. */
const SHARED_FOLDERS = [".agents/skills", ".claude/skills"];

interface Skill extends Described {
  path: string;
  /** False when only the user may start it. */
  isForModel: boolean;
}

/** The model sees each skill's description, and its text only once that is asked for. */
export const skills: Feature = async ({ host, warn }) => {
  const { items, faults } = await findSkills(host);
  for (const fault of faults) warn(fault);
  const listed = items.filter(({ isForModel }) => isForModel);
  return {
    tools: [loadSkill(host, listed.length > 0)],
    commands: items.map((skill) => ({
      name: skill.name,
      description: skill.description,
      run: async (input) => ({ prompt: await skillText(skill, input.trim(), host) }),
    })),
    instructions({ has }) {
      if (listed.length === 0 || !has("load_skill")) return undefined;
      return `Skills. When one fits the task, call load_skill first:\n${listing(listed)}`;
    },
  };
};

const loadSkill = (host: Host, hasSkills: boolean): Tool =>
  defineTool({
    name: "load_skill",
    description: "Get the instructions of a listed skill.",
    parameters: objectOf(["name"], { name: { type: "string", minLength: 1 }, arguments: { type: "string" } }),
    aliases: ["skill", "use_skill", "activate_skill"],
    synonyms: { name: ["skill", "skill_name"], arguments: ["args", "input"] },
    clearance: "read",
    advertised: hasSkills,

    async run({ name, arguments: input = "" }) {
      const { items, faults } = await findSkills(host);
      const skills = items.filter(({ isForModel }) => isForModel);
      const skill = named(skills, name.replace(/^\//, ""));
      if (skill) return { text: await skillText(skill, input, host), lasting: true };
      const names = skills.map((each) => each.name);
      const hint = didYouMean(name, names);
      throw new ToolError([`There is no skill named ${name}.${hint}`, listing(skills), ...faults].join("\n").trim());
    },
  });

/** The project's skills, then the user's. */
function findSkills(host: Host): Promise<PromptFiles<Skill>> {
  const { cwd, home, userHome } = host.settings;
  const folders = [
    ...projectFolders(cwd, [".handloom/skills", ...SHARED_FOLDERS]),
    join(home, "skills"),
    ...SHARED_FOLDERS.map((name) => join(userHome, name)),
  ];
  const files = folders.flatMap((folder) => skillsUnder(folder));
  return collect(files, host, toSkill);
}

/** Skills may be grouped in folders. What lies beside a skill's file is its own. */
function skillsUnder(folder: string, depth = 3): string[] {
  return entriesMatching(folder, /^(?!\.|node_modules$)/).flatMap((entry) => {
    const own = entriesMatching(entry, /^skill\.md$/i);
    return own.length > 0 || depth === 0 ? own : skillsUnder(entry, depth - 1);
  });
}

function toSkill({ path, fields, body }: PromptFile): Skill {
  return {
    path,
    // The name is typed after a slash, where a space would end it.
    name: (textOf(fields.name) ?? basename(dirname(path))).replace(/\s+/g, "-"),
    description: textOf(fields.description) ?? body.replace(/^#+ */, "").split("\n")[0] ?? "",
    isForModel: !toBoolean(fields.disablemodelinvocation),
  };
}

/** The skill as the model gets it. `input` takes the place of `$ARGUMENTS`, or else follows the text. */
async function skillText({ name, path }: Skill, input: string, host: Host): Promise<string> {
  const pieces = (await readDocument(path, host)).body.split(/\$ARGUMENTS(?!\[\d)/);
  const heading = `Follow the skill ${name}. Paths in it are relative to ${dirname(path)}.`;
  return [heading, pieces.join(input), pieces.length === 1 && input].filter(Boolean).join("\n\n");
}

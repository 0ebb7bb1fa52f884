import { ToolError } from "../../core/errors.js";
import { didYouMean } from "../../core/suggest.js";
import { defineTool, type Tool } from "../../core/tool.js";
import type { Host } from "../../host/host.js";
import { listing, named } from "../../services/agents/documents.js";
import { findSkills, skillText } from "../../services/skills/skills.js";

export const loadSkill = (host: Host, hasSkills: boolean): Tool =>
  defineTool({
    name: "load_skill",
    description: "Get the instructions of a listed skill.",
    parameters: {
      type: "object",
      properties: { name: { type: "string", minLength: 1 }, arguments: { type: "string" } },
      required: ["name"],
    },
    aliases: ["skill", "use_skill", "activate_skill"],
    synonyms: { name: ["skill", "skill_name"], arguments: ["args", "input"] },
    clearance: "read",
    advertised: hasSkills,

    async run({ name, arguments: input = "" }) {
      const { items, faults } = await findSkills(host);
      const skills = items.filter(({ isForModel }) => isForModel);
      const skill = named(skills, name.replace(/^\//, ""));
      if (skill) return skillText(skill, input, host);
      const hint = didYouMean(
        name,
        skills.map((each) => each.name),
      );
      throw new ToolError([`There is no skill named ${name}.${hint}`, listing(skills), ...faults].join("\n").trim());
    },
  });

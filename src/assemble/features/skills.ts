import { listing } from "../../services/agents/documents.js";
import { findSkills, skillText } from "../../services/skills/skills.js";
import { loadSkill } from "../../tools/agents/load-skill.js";
import type { FeatureMaker } from "../types.js";

/** The model sees each skill's description, and its text only once that is asked for. */
export const skills: FeatureMaker = async ({ host, dispatcher }) => {
  const { items, faults } = await findSkills(host);
  host.settings.warnings.push(...faults);
  const listed = items.filter(({ isForModel }) => isForModel);
  return {
    tools: [loadSkill(host, listed.length > 0)],
    commands: items.map((skill) => ({
      name: skill.name,
      description: skill.description,
      run: async (input) => ({ prompt: await skillText(skill, input.trim(), host) }),
    })),
    async instructions() {
      if (listed.length === 0 || !dispatcher.has("load_skill")) return undefined;
      return `Skills. When one fits the task, call load_skill first:\n${listing(listed)}`;
    },
  };
};

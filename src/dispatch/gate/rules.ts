import type { Rule, SubjectKind } from "../../core/permission.js";
import type { Tool } from "../../core/tool.js";
import { means } from "../registry.js";

const USUAL_TOOLS: Record<SubjectKind, string[]> = {
  read: ["read_file"],
  write: ["write_file", "edit_file"],
  command: ["bash_exec"],
  domain: ["web_fetch"],
};

/** Finds the deny and ask rules that have a pattern and name a kind's usual tool, whether or not that is in use. */
export function shareRules(rules: Rule[], allTools: () => Tool[]): (kind: SubjectKind) => Rule[] {
  const closing = rules.filter(({ verdict, pattern }) => verdict !== "allow" && pattern);
  const found: Partial<Record<SubjectKind, Rule[]>> = {};
  return (kind) => {
    const usual = (): Tool[] => allTools().filter(({ name }) => USUAL_TOOLS[kind].includes(name));
    found[kind] ??= closing.filter((rule) => usual().some((tool) => means(rule.tool, tool)));
    return found[kind];
  };
}

// The deny rules of Claude Code's settings. They only forbid, so they need no trust.

import { dirname } from "node:path";
import { isRecord, type Rule, tryJson, UsageError } from "../core/index.js";
import { parseRule } from "./overrides.js";

const TOOLS: Record<string, string> = {
  Read: "read_file",
  Edit: "write_file,edit_file",
  Write: "write_file,edit_file",
  Bash: "bash_exec",
  WebFetch: "web_fetch",
};

/** A file that cannot be read stops the start, or its rules would be passed over. */
export function denyRulesOf({ path, text }: { path: string; text: string }): Rule[] {
  const parsed = text.trim() ? tryJson(text) : {};
  const { deny = [] } = isRecord(parsed) && isRecord(parsed.permissions) ? parsed.permissions : {};
  if (!isRecord(parsed) || !Array.isArray(deny))
    throw new UsageError(`Cannot read the deny rules of ${path}: it must be JSON, with a list at permissions.deny.`);
  return deny.map((entry) => {
    const { tool, pattern } = parseRule(String(entry), "deny");
    return {
      tool: TOOLS[tool] ?? tool,
      pattern: pattern && translate(tool, pattern, dirname(dirname(path))),
      verdict: "deny",
    };
  });
}

/** There `//` starts an absolute path, and `/` one from the folder that the settings belong to. */
function translate(tool: string, pattern: string, root: string): string {
  if (tool === "Bash") return pattern.replace(/:\*$/, " *");
  if (tool === "WebFetch") return pattern.replace(/^domain:/, "");
  if (pattern.startsWith("//")) return pattern.slice(1);
  return pattern.startsWith("/") ? root.replace(/[^\w/.-]/g, "\\$&") + pattern : pattern;
}

import { type Call, defineTool, type Tool } from "../../core/tool.js";
import type { Host } from "../../host/host.js";
import type { Reported } from "../../services/code/problems.js";
import { contextOf } from "../../services/code/service.js";
import { list, PATHS, problemLine, reader } from "./shared.js";

const MAX_AFTER_EDIT = 20;

export const codeDiagnostics = (host: Host, reported: Reported): Tool =>
  defineTool({
    name: "code_diagnostics",
    description: "List the compiler's errors and warnings for a source file, a folder or the project.",
    parameters: { type: "object", properties: { path: { type: "string" } } },
    aliases: ["diagnostics", "lint", "errors", "problems"],
    synonyms: { path: PATHS },
    ...reader(host),

    async run({ path }, call) {
      const { findProblems } = await import("../../services/code/problems.js");
      const findings = await findProblems(path || ".", await contextOf(host, call), reported);
      return list(findings, (each) => problemLine(host, each), findings.isComplete ? "No errors or warnings." : "");
    },
  });

/** What to add to the result of a change to these files. Empty if there is no news. */
export async function diagnosticsAfter(files: string[], host: Host, reported: Reported, call: Call): Promise<string> {
  const { findNewProblems } = await import("../../services/code/problems.js");
  const answer = await findNewProblems(files, await contextOf(host, call), reported);
  const text = list(answer, (each) => problemLine(host, each), "", MAX_AFTER_EDIT);
  return answer.items.length > 0 ? `The change is saved. The language server now reports:\n${text}` : text;
}

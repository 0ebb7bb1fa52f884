import { isRecord, tryJson } from "../../core/schema.js";
import { commandLine, mustRun } from "../code/command.js";
import { markValues, type Value } from "../code/marks.js";
import { bindPython } from "../code/python.js";
import { compileText } from "../engine/fields.js";
import { addedEnv } from "../engine/scope.js";
import { compileTemplate } from "../engine/template.js";
import { pythonOf, withPackages } from "../engine/venv.js";
import { TEXT, TEXTS } from "../format/schemas.js";
import { defineKind } from "./kind.js";

export const python = defineKind({
  key: "python",
  schema: {
    type: "object",
    description: "Runs Python. The output is what it prints, parsed if that is a JSON object.",
    properties: {
      script: TEXT,
      scriptFile: TEXT,
      args: TEXTS,
      venvName: { type: "string", description: "Not needed: each list of packages has its own environment." },
    },
  },
  timeout: { ms: 60_000, variable: "PYTHON_TIMEOUT" },
  prepare: withPackages,
  compile({ script, scriptFile }, field) {
    if (!script && !scriptFile) field.report("fatal", "python has nothing to run. Give it a script or a scriptFile.");
    const template = compileTemplate(field.at("script"));
    const file = compileText(field.at("scriptFile"));
    const args = field.at("args").items().map(compileText);

    return async (scope) => {
      const values: Value[] = [];
      // On standard input, a script and its values can be of any size.
      const stdin = script && bindPython(markValues(template, scope, values), values);
      const source = script ? "-" : await scope.run.services.host.files.locate(file(scope), scope.call);
      const text = commandLine([await pythonOf(scope), source, ...args.map((arg) => arg(scope))]);
      const { stdout } = await mustRun("Python", { text, stdin, env: { ...addedEnv(scope), PYTHONUTF8: "1" } }, scope);
      const parsed = tryJson(stdout);
      return isRecord(parsed) ? parsed : stdout;
    };
  },
});

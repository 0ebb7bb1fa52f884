import { fromJson, objectOf } from "../../core/index.js";
import { isMap } from "../../expr/values.js";
import { markValues, type Value } from "../../workflow/code/marks.js";
import { bindPython } from "../../workflow/code/python.js";
import { pythonOf, withPackages } from "../../workflow/engine/venv.js";
import {
  addedEnv,
  commandLine,
  compileCommand,
  compileTemplate,
  compileText,
  compileTextMap,
  defineKind,
  execute,
  mustRun,
  NO_EFFECT,
  TEXT,
  TEXT_MAP,
  TEXTS,
} from "../../workflow/index.js";

const exec = defineKind({
  key: "exec",
  description: "Runs a bash command or, with args, a program.",
  schema: objectOf(["command"], { command: TEXT, args: TEXTS, env: TEXT_MAP, workingDir: TEXT }),
  timeout: { ms: 30_000, variable: "EXEC_TIMEOUT" },
  compile(_, field) {
    const command = compileCommand(field.at("command"), field.at("args").items());
    const env = compileTextMap(field.at("env"));
    const folder = compileText(field.at("workingDir"));

    return async (scope) => {
      const bound = await command(scope);
      return execute({ ...bound, env: { ...bound.env, ...env(scope) }, cwd: folder(scope) || undefined }, scope);
    };
  },
});

const python = defineKind({
  key: "python",
  description: "Runs Python. The output is what it prints, parsed if that is a JSON object.",
  schema: objectOf([], {
    script: TEXT,
    scriptFile: TEXT,
    args: TEXTS,
    venvName: { type: "string", description: `${NO_EFFECT}each list of packages has its own environment.` },
  }),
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
      const parsed = fromJson(stdout);
      return isMap(parsed) ? parsed : stdout;
    };
  },
});

export const SHELL_KINDS = [exec, python];

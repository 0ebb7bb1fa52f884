import { fromJson, objectOf } from "../../core/index.js";
import { isMap } from "../../expr/values.js";
import { markValues, type Value } from "../../workflow/code/marks.js";
import { bindPython } from "../../workflow/code/python.js";
import { pythonOf, withPackages } from "../../workflow/engine/venv.js";
import {
  about,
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
  output: "`{stdout, stderr, exitCode, command, result}`, uncut. An exit code other than 0 fails.",
  schema: objectOf(["command"], {
    command: about(TEXT, "A value in it is one word of text, never code."),
    args: about(TEXTS, "With these, `command` is a program that is started directly."),
    env: about(TEXT_MAP, "More variables. A name has only letters, digits and `_`."),
    workingDir: about(TEXT, "The folder to run in."),
  }),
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
  description: "Runs Python.",
  output: "What it prints, parsed if that is a JSON object.",
  schema: objectOf([], {
    script: about(TEXT, "The code. A value in it is a literal."),
    scriptFile: about(TEXT, "A file, in place of `script`."),
    args: about(TEXTS, "Its `sys.argv`, after the script's name."),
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

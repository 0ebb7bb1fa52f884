import { type BoundCommand, compileCommand, mustRun } from "../code/command.js";
import { compileText, compileTextMap } from "../engine/fields.js";
import type { Scope } from "../engine/scope.js";
import { TEXT, TEXT_MAP, TEXTS } from "../format/schemas.js";
import { defineKind } from "./kind.js";

export const exec = defineKind({
  key: "exec",
  schema: {
    type: "object",
    description: "Runs a bash command or, with args, a program.",
    properties: { command: TEXT, args: TEXTS, env: TEXT_MAP, workingDir: TEXT },
    required: ["command"],
  },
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

export async function execute(command: BoundCommand, scope: Scope): Promise<unknown> {
  const result = await mustRun("The command", command, scope);
  return { success: true, ...result, command: command.shown, result: result.stdout, timedOut: false };
}

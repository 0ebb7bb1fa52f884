import { ToolError } from "../../../core/errors.js";
import { commandLine, mustRun } from "../../code/command.js";
import { compileCount, compileText } from "../../engine/fields.js";
import { addedEnv } from "../../engine/scope.js";
import type { Evaluate } from "../../engine/template.js";
import type { Field } from "../../format/field.js";
import { COUNT, FLAG, TEXT, TEXTS } from "../../format/schemas.js";
import { defineKind } from "../kind.js";
import { OPERATIONS, type Operation } from "./operations.js";

export const git = defineKind({
  key: "git",
  schema: {
    type: "object",
    description: "Asks or changes a git repository.",
    properties: {
      operation: { type: "string", enum: Object.keys(OPERATIONS) },
      workingDir: TEXT,
      paths: TEXTS,
      message: TEXT,
      branch: TEXT,
      url: TEXT,
      remote: TEXT,
      args: TEXTS,
      maxCount: COUNT,
      dryRun: FLAG,
      format: TEXT,
    },
    required: ["operation"],
  },
  compile(spec, field) {
    const { words, read, done }: Operation = OPERATIONS[spec.operation as keyof typeof OPERATIONS];
    const folder = compileText(field.at("workingDir"));
    const message = compileText(field.at("message"));
    const format = compileText(field.at("format"));
    const branch = compileOperand(field.at("branch"));
    const url = compileOperand(field.at("url"));
    const remote = compileOperand(field.at("remote"));
    const paths = field.at("paths").items().map(compileText);
    const args = field.at("args").items().map(compileOperand);
    const maxCount = compileCount(field.at("maxCount"));

    return async (scope) => {
      const request = {
        paths: paths.map((path) => path(scope)),
        args: args.map((arg) => arg(scope)),
        message: message(scope),
        format: format(scope),
        branch: branch(scope),
        url: url(scope),
        remote: remote(scope) || "origin",
        maxCount: maxCount(scope) || 10,
      };
      const text = commandLine(["git", ...words(request)]);
      if (done && spec.dryRun) return { success: true, dryRun: true, [done]: false };
      const cwd = await scope.run.services.host.files.locate(folder(scope) || ".", scope.call);
      const { stdout } = await mustRun(`git ${spec.operation}`, { text, cwd, env: addedEnv(scope) }, scope);
      return { success: true, ...(done && { [done]: true }), ...read?.(stdout, request) };
    };
  },
});

/** A value must not turn its word into an option, or into a refspec that forces or deletes. The author's text may. */
function compileOperand(field: Field): Evaluate<string> {
  const text = compileText(field);
  const startsWithValue = String(field.value).trimStart().startsWith("{{");
  return (scope) => {
    const word = text(scope);
    if (startsWithValue && /^\s*[-+:]/.test(word))
      throw new ToolError(`git would take ${word} as an order, not as a name. Give one without its first sign.`);
    return word;
  };
}

import { existsSync } from "node:fs";
import { objectOf, ToolError } from "../../../core/index.js";
import { textOf } from "../../../expr/values.js";
import type { Evaluate, Field } from "../../../workflow/index.js";
import { compileTemplate, compileText, defineKind, FLAG, TEXT } from "../../../workflow/index.js";
import { append, copy, exists, list, mkdir, move, patch, read, remove, write } from "./edit.js";

const OPERATIONS = { read, list, exists, write, append, patch, mkdir, copy, move, delete: remove };

export const file = defineKind({
  key: "file",
  description: "Reads or changes files. For copy and move, path is the destination.",
  schema: objectOf(["operation", "path"], {
    operation: { enum: ["read", "list", "exists", "write", "append", "patch", "mkdir", "copy", "move", "delete"] },
    path: TEXT,
    source: TEXT,
    content: TEXT,
    patch: TEXT,
    encoding: { enum: ["text", "base64"] },
    pattern: TEXT,
    recursive: FLAG,
    backup: FLAG,
    dryRun: FLAG,
    mode: { type: "string", pattern: "^0?[0-7]{3}$" },
    appendNewline: FLAG,
  }),
  compile(spec, field) {
    const { operation } = spec;
    if ((operation === "copy" || operation === "move") && !spec.source)
      field.report("fatal", `${operation} has no source. Name the file or folder to take.`);
    const names = ["path", "source", "content", "patch", "pattern"] as const;
    const removed = operation === "delete" ? "path" : operation === "move" && "source";
    const texts = names.map(
      (name) => [name, (name === removed ? compileRemoved : compileText)(field.at(name))] as const,
    );

    return async (scope) => {
      const filled = Object.fromEntries(texts.map(([name, text]) => [name, text(scope)]));
      const task = { ...spec, ...(filled as Record<(typeof names)[number], string>) };
      // An empty path would mean the working folder.
      const empty = (["path", "source"] as const).find((name) => spec[name] !== undefined && !task[name].trim());
      if (empty) throw new ToolError(`The ${empty} is empty. Name a file or a folder.`);
      const { host } = scope.run.services;
      if (operation === "write" && spec.content === undefined && existsSync(host.paths.resolve(task.path)))
        throw new ToolError(`write has no content, and would empty ${task.path}. Give it one, or "" if that is meant.`);
      const facts = await OPERATIONS[operation]({ ...task, host, call: scope.call });
      return { success: true, path: task.path, ...(spec.dryRun && { dryRun: true }), ...facts };
    };
  },
});

/** With no id, `uploads/{{ id }}` would be the whole folder. */
function compileRemoved(field: Field): Evaluate<string> {
  const { pieces, whole } = compileTemplate(field);
  return (scope) => {
    const parts = pieces.map((piece) => (typeof piece === "string" ? piece : textOf(piece.evaluate(scope))));
    if (whole || !parts.includes("")) return parts.join("");
    throw new ToolError(`A value in ${field.value} is empty, so it would name something else. Give that value.`);
  };
}

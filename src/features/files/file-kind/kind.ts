import { existsSync } from "node:fs";
import { objectOf, ToolError } from "../../../core/index.js";
import { textOf } from "../../../expr/values.js";
import type { Evaluate, Field } from "../../../workflow/index.js";
import { about, compileTemplate, compileText, defineKind, FLAG, TEXT } from "../../../workflow/index.js";
import { append, copy, exists, list, mkdir, move, patch, read, remove, write } from "./edit.js";

const OPERATIONS = { read, list, exists, write, append, patch, mkdir, copy, move, delete: remove };

export const file = defineKind({
  key: "file",
  description: "Reads or changes files.",
  output: {
    All: "`success` and `path`",
    "`read`": "`{exists, content, encoding, size, lines}`",
    "`list`": "`count`, and `entries`, each `{name, path, isDir, size, mode, modTime}`",
    "`exists`": "`exists`, and the keys of an entry",
    "The others":
      "One of `written`, `appended`, `patched`, `created`, `copied`, `moved` and `deleted`; `backupPath` after a backup",
  },
  schema: objectOf(["operation", "path"], {
    operation: about(
      { enum: ["read", "list", "exists", "write", "append", "patch", "mkdir", "copy", "move", "delete"] },
      "`move` and `delete` take whole folders, and refuse a path in which a value is empty.",
    ),
    path: about(TEXT, "For `copy` and `move`, the destination. A value may hold `..` unless a rule forbids it."),
    source: about(TEXT, "For `copy` and `move`."),
    content: about(TEXT, "For `write` and `append`."),
    patch: about(TEXT, "For `patch`: one that `edit_file` takes, of this file alone."),
    encoding: about({ enum: ["text", "base64"] }, "For `read`; `text` by default."),
    pattern: about(TEXT, "For `list`: a glob."),
    recursive: about(FLAG, "For `list`: subfolders too."),
    backup: about(FLAG, "Copies the file to `PATH.bak` before changing it."),
    dryRun: about(FLAG, "Checks, and changes nothing."),
    mode: about({ type: "string", pattern: "^0?[0-7]{3}$" }, "The rights of what is written or made, in octal."),
    appendNewline: about(FLAG, "Ends `content` with a line break if it has none."),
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

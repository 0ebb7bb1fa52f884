import { objectOf, ToolError } from "../../core/index.js";
import { gitIn } from "../../host/git/git.js";
import {
  about,
  addedEnv,
  COUNT,
  commandLine,
  compileCount,
  compileFields,
  compileList,
  compileText,
  compileTexts,
  defineKind,
  type Evaluate,
  type Field,
  FLAG,
  TEXT,
  TEXTS,
} from "../../workflow/index.js";
import { OPERATIONS, type Operation } from "./operations.js";

export const git = defineKind({
  key: "git",
  description: "Asks or changes a git repository.",
  output: {
    All: "`success`",
    "`status`": "`{branch, staged, unstaged, untracked, conflicts}`",
    "`diff`": "`{diff, additions, deletions}`",
    "`log`": "`count`, and `commits`, each `{hash, author, email, date, message}`",
    "`show`, and `log` with `format`": "`output`",
    "`branch`": "`current`, `count`, and `branches`, each `{name, current, remote}`",
    "`remote`": "`count`, and `remotes`, each `{name, url, type}`",
    "The others": "One of `staged`, `committed`, `switched`, `initialized`, `cloned`, `pushed` and `pulled`",
  },
  schema: objectOf(["operation"], {
    operation: about(
      { type: "string", enum: Object.keys(OPERATIONS) },
      "A value in an operand may not start with `-`, `+` or `:`.",
    ),
    workingDir: about(TEXT, "The repository; the working folder by default."),
    paths: about(TEXTS, "For `diff`, `log`, `add` and `checkout`."),
    message: about(TEXT, "For `commit`."),
    branch: about(TEXT, "For `checkout`, `push` and `pull`."),
    url: about(TEXT, "For `clone`."),
    remote: about(TEXT, "For `push` and `pull`; `origin` by default."),
    args: about(TEXTS, "More arguments for `diff`, `log`, `show` and `checkout`."),
    maxCount: about(COUNT, "For `log`; 10 by default."),
    dryRun: about(FLAG, "An operation that would change something does nothing."),
    format: about(TEXT, "For `log` and `show`: git's `--format`."),
  }),
  compile(spec, field) {
    const { words, read, done }: Operation = OPERATIONS[spec.operation as keyof typeof OPERATIONS];
    const fields = compileFields(field, ["workingDir", "message", "format"], {
      branch: compileOperand,
      url: compileOperand,
      remote: compileOperand,
      paths: compileTexts,
      args: (list) => compileList(list, compileOperand),
      maxCount: compileCount,
    });

    return async (scope) => {
      const given = fields(scope);
      const request = { ...given, remote: given.remote || "origin", maxCount: given.maxCount || 10 };
      const argv = words(request);
      if (done && spec.dryRun) return { success: true, dryRun: true, [done]: false };
      const { call, run } = scope;
      const { host } = run.services;
      const cwd = await host.files.locate(given.workingDir || ".", call);
      const grant = await call.authorize({ command: { text: commandLine(["git", ...argv]), cwd } });
      const stdout = await gitIn(host.shell, { cwd, env: addedEnv(scope), grant }, call)(argv);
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
      throw new ToolError(
        `${word} starts with "${word.trim()[0]}", so git would not read it as a name. Remove that sign.`,
      );
    return word;
  };
}

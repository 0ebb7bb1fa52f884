import { normalize } from "node:path";
import type { Tool } from "../../core/index.js";
import {
  defineTool,
  foldName,
  isRecord,
  objectOf,
  PATH_SYNONYMS,
  ToolError,
  toBoolean,
  tryJson,
} from "../../core/index.js";
import type { Edit } from "../../host/files/edit.js";
import { explainMiss } from "../../host/files/miss.js";
import { isNotebook } from "../../host/files/signatures.js";
import type { Host } from "../../host/host.js";

interface Args {
  file_path?: string;
  old_string?: string;
  new_string?: string;
  replace_all?: boolean;
  patch?: string;
  edits?: Args[];
}

const TEXT = { type: "string" } as const;
/** OpenAI trains these on the `*** Begin Patch` form. */
const KNOWS_PATCHES = /(^|[/.])(gpt-(4\.1|[5-9]|oss)|o[34]\b|codex)/i;

function describeEdit(model = ""): string {
  return KNOWS_PATCHES.test(model)
    ? "Change files that you have read. Best give patch alone, in the apply_patch form: *** Begin Patch, *** Update File: PATH, @@ hunks, *** End Patch."
    : "Change a file you have read: replace old_string, which must match exactly and once, or give a unified diff as patch.";
}

export const editFile = ({ files }: Host): Tool =>
  defineTool({
    name: "edit_file",
    description: describeEdit(),
    describe: (_tools, model) => describeEdit(model?.name),
    parameters: objectOf([], {
      file_path: TEXT,
      old_string: { type: "string", description: "Without the line numbers" },
      new_string: TEXT,
      replace_all: { type: "boolean" },
      edits: {
        type: "array",
        description: "Several at once, all or none",
        items: objectOf([], { file_path: TEXT, old_string: TEXT, new_string: TEXT }),
      },
      patch: TEXT,
    }),
    aliases: [
      ...["edit", "str_replace", "str_replace_editor", "replace", "replace_in_file", "apply_patch", "patch"],
      ...["modify", "modify_file", "update_file", "sed", "multi_edit"],
    ],
    synonyms: {
      file_path: PATH_SYNONYMS,
      old_string: ["old", "old_str", "old_text", "search", "find"],
      new_string: ["new", "new_str", "new_text", "replace", "replacement"],
      patch: ["diff", "input", "patch_text"],
    },
    reshape: (args) => ({
      ...args,
      edits: args.edits === undefined || args.edits === null ? undefined : listOf(args.edits).map(replacementOf),
    }),
    clearance: "write",
    governs: "write",
    access: async (args) => ({
      writes: (await editsFor(args)).flatMap(({ path, moveTo }) => (moveTo ? [path, moveTo] : [path])),
    }),
    preview: async (args) => files.preview(await editsFor(args)),
    annotations: { unwatched: true },
    advertised: true,
    lean: true,

    async run(args, call) {
      const diffs = await files.write(await editsFor(args), call);
      const summary = diffs.map(({ path, added, removed }) => `${path} (+${added} -${removed})`).join(", ");
      return { text: `Edited ${summary}.`, details: { diffs } };
    },
  });

async function editsFor(args: Args): Promise<Edit[]> {
  const edits = await textEditsFor(args);
  if (!edits.some(({ path }) => isNotebook(path))) return edits;
  const { inCells } = await import("./edit-notebook.js");
  return edits.map((edit) => (isNotebook(edit.path) ? { ...edit, change: inCells(edit.change) } : edit));
}

async function textEditsFor({ file_path, patch, edits, ...single }: Args): Promise<Edit[]> {
  if (patch && !single.old_string)
    return (await import("../../host/files/patch/apply.js")).editsFromPatch(patch, file_path);
  const replacements: Args[] = [...(single.old_string || !edits?.length ? [single] : []), ...(edits ?? [])];
  const byFile = new Map<string, Args[]>();
  for (const each of replacements) {
    const path = each.file_path || file_path;
    if (!path || each.old_string === undefined || each.new_string === undefined)
      throw new ToolError("Give file_path, old_string and new_string; or file_path and patch.");
    byFile.set(normalize(path), [...(byFile.get(normalize(path)) ?? []), each]);
  }
  return [...byFile].map(([path, some]) => ({
    path,
    change: (whole) =>
      some.reduce((text, each) => {
        const { old_string = "", new_string = "", replace_all = single.replace_all ?? false } = each;
        const name = replacements.length > 1 ? `${path} (edit ${replacements.indexOf(each) + 1}; none was made)` : path;
        return replaceText(name, text, old_string, new_string, replace_all);
      }, whole),
  }));
}

function listOf(edits: unknown): unknown[] {
  return [typeof edits === "string" ? (tryJson(edits) ?? []) : edits].flat();
}

/** Other agents' tools name the fields differently. */
function replacementOf(edit: unknown): Args {
  const fields = Object.entries(isRecord(edit) ? edit : {});
  const text = (name: RegExp): string | undefined =>
    fields.flatMap(([key, value]) => (name.test(key) && typeof value === "string" ? value : []))[0];
  const all = fields.find(([key]) => foldName(key) === "replaceall");
  return {
    file_path: text(/^(file|path)/i),
    old_string: text(/^old/i),
    new_string: text(/^new/i),
    replace_all: all && toBoolean(all[1]),
  };
}

function replaceText(name: string, text: string | undefined, from: string, to: string, all: boolean): string {
  const [before, after] = [from.replaceAll("\r\n", "\n"), to.replaceAll("\r\n", "\n")];
  if (before === "" && !text) return after;
  if (text === undefined) throw new ToolError(`${name} does not exist. Use write_file to create it.`);
  if (before === "")
    throw new ToolError("old_string is empty. Quote the text to replace, or use write_file with append.");
  if (before === after) throw new ToolError("old_string and new_string are the same, so nothing would change.");

  const first = text.indexOf(before);
  if (first < 0) throw new ToolError(`No match in ${name}. ${explainMiss(text.split("\n"), before.split("\n"))}`);
  const second = text.indexOf(before, first + 1);
  if (second >= 0 && !all) {
    const [one, two] = [first, second].map((at) => text.slice(0, at).split("\n").length);
    throw new ToolError(
      `Several matches in ${name}, first at lines ${one} and ${two}. Include nearby lines, or set replace_all.`,
    );
  }
  // Not String.replace, which would expand "$&" in the new text.
  return text.split(before).join(after);
}

import { defineTool, foldName, isRecord, objectOf, PATH_SYNONYMS, type Tool, ToolError } from "../../core/index.js";
import { explainMiss } from "../../host/files/miss.js";
import { isNotebook } from "../../host/files/signatures.js";
import type { Edit } from "../../host/files/writer.js";
import type { Host } from "../../host/host.js";

interface Args {
  file_path?: string;
  old_string?: string;
  new_string?: string;
  replace_all?: boolean;
  patch?: string;
  /** Several replacements, as other agents' tools take them. It is not advertised. */
  edits?: unknown;
}

export const editFile = ({ files }: Host): Tool =>
  defineTool({
    name: "edit_file",
    description:
      "Change a file you have read: replace old_string, which must match exactly and once, or apply a patch.",
    parameters: objectOf([], {
      file_path: { type: "string" },
      old_string: { type: "string", description: "Without the line numbers" },
      new_string: { type: "string" },
      replace_all: { type: "boolean" },
      patch: { type: "string", description: "A unified diff, in place of the two strings" },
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
  const replacements = Array.isArray(edits) && edits.length > 0 ? edits.map(replacementOf) : [single];
  if (!file_path || replacements.some((each) => each.old_string === undefined || each.new_string === undefined)) {
    throw new ToolError("Give file_path, old_string and new_string; or file_path and patch.");
  }
  const change: Edit["change"] = (whole) =>
    replacements.reduce(
      (text, { old_string = "", new_string = "", replace_all = false }) =>
        replaceText(file_path, text, old_string, new_string, replace_all),
      whole,
    );
  return [{ path: file_path, change }];
}

function replacementOf(edit: unknown): Args {
  const fields = Object.entries(isRecord(edit) ? edit : {});
  const text = (name: RegExp): string | undefined =>
    fields.flatMap(([key, value]) => (name.test(key) && typeof value === "string" ? value : []))[0];
  const replace_all = fields.some(([key, value]) => foldName(key) === "replaceall" && value === true);
  return { old_string: text(/^old/i), new_string: text(/^new/i), replace_all };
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

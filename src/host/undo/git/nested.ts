import { isWithin } from "../../files/paths.js";
import { type GitFileChange, namesPrograms } from "../../git/survey.js";
import { gitData } from "../../shell/sandbox/places.js";
import type { Contents } from "../contents.js";
import type { Change } from "../state.js";

/** Those of a command's changes that concern the hooks or the config of a repository nested in the workspace. */
export function programChanges(changes: Change[], workspace: string[]): Change[] {
  const found = changes.filter(({ path, repository }) => repository && namesPrograms(path));
  if (found.length === 0) return found;
  const own = workspace.flatMap(gitData);
  // A repository that was only moved keeps what the user had put there.
  const moved = new Set(found.map(({ before, after }) => after.kind === "absent" && "hash" in before && before.hash));
  return found.filter(
    ({ path, after }) =>
      (after.kind === "file" ? !moved.has(after.hash) : after.kind === "link" || after.kind === "unsaved") &&
      !own.some((folder) => isWithin(folder, path)),
  );
}

export function withOldBytes({ path, before }: Change, contents: Contents): GitFileChange {
  const bytes = before.kind === "file" && contents.read(before);
  return { path, before: bytes ? { bytes, mode: before.mode } : undefined };
}

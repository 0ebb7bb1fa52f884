import { undoForUser } from "../../../features/undo/index.js";
import { type Flags, toOptions } from "../flags.js";
import { withRuntime } from "../lifetime.js";
import { print } from "../output.js";

type UndoFlags = Flags & { force?: boolean; dryRun?: boolean };

const runAs =
  (action: "undo" | "redo") =>
  ({ force, dryRun, ...flags }: UndoFlags): Promise<number> =>
    withRuntime(toOptions(flags), async ({ host }) => {
      const { turn, text, hasFailed } = await undoForUser(host, action, { force, dryRun });
      print(text);
      return turn && !hasFailed ? 0 : 1;
    });

export const [undo, redo] = [runAs("undo"), runAs("redo")];

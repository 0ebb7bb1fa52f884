import { changesNothing, defineTool, summarise, type Tool, type Turn } from "../../core/index.js";
import { targetOf } from "../../host/files/paths.js";
import { locateRepository } from "../../host/git/locate.js";
import type { Host } from "../../host/host.js";
import type { UndoReport } from "../../host/undo/describe.js";
import type { UndoOptions } from "../../host/undo/undo.js";
import type { Feature } from "../feature.js";
import { leaveWord, takeWord } from "./word.js";

type Action = UndoReport["action"];

interface UndoOutcome {
  /** Absent if there was no turn to take. */
  turn?: string;
  text: string;
  /** There was a turn, and all of it had to be left. */
  hasFailed?: boolean;
}

async function move(host: Host, action: Action, options?: UndoOptions): Promise<UndoOutcome> {
  const report = await (await host.undo())[action](options);
  if (!report) return { text: `Nothing to ${action}. Each working folder has its own turns.` };
  const { describeUndo, isNothing } = await import("../../host/undo/describe.js");
  return { turn: report.turn, text: describeUndo(report, options?.dryRun), hasFailed: isNothing(report) };
}

/** Takes back a turn's changes for the user, or brings them back, and leaves word for the model. */
export async function undoForUser(
  host: Host,
  action: Action = "undo",
  options: UndoOptions = {},
): Promise<UndoOutcome> {
  const outcome = await move(host, action, options);
  // The turn is undone by now. After an error the user would try again, and lose the one before it too.
  if (outcome.turn && !options.dryRun)
    await leaveWord(host, host.settings.cwd, outcome.text).catch((error) => host.log("undo left no word", { error }));
  return outcome;
}

/** By then the request has gone, and the model is thinking. */
const PREPARE_AFTER_MS = 250;

/** About 10,000 files. */
const LARGE_INDEX_BYTES = 1e6;

export const undo: Feature = ({ host }) => {
  let timer: NodeJS.Timeout | undefined;

  /** Outside a repository the folder may be all of a user's home, which is not copied before there is a need. */
  async function prepare(turn: Turn): Promise<void> {
    const repository = !changesNothing(host.mode()) && locateRepository(host.settings.cwd);
    if (!repository) return;
    // A second Node process makes the sandbox's network. It should be gone before a large tree fills this one.
    const isLarge = (targetOf(`${repository.gitDir}/index`)?.size ?? 0) > LARGE_INDEX_BYTES;
    if (isLarge && host.settings.tools.bash.enabled) await host.shell.prepare({}, turn);
    (await host.undo()).prepare();
  }

  return {
    tools: [snapshots(host)],
    async remind(turn, { prompt, isFresh }) {
      const { session } = turn;
      clearTimeout(timer);
      if (prompt === undefined) return undefined;
      timer = setTimeout(() => prepare(turn).catch(() => {}), PREPARE_AFTER_MS).unref();
      const text = await takeWord(host, [session, host.settings.cwd]);
      // A new session never saw the changes.
      return isFresh ? undefined : text;
    },
    afterReply: async () => clearTimeout(timer),
    afterTurn: async () => (await host.undo.made)?.settle(),
    close: () => clearTimeout(timer),
  };
};

const MAX_TURNS = 20;

const snapshots = (host: Host): Tool =>
  defineTool({
    name: "snapshots",
    description:
      "List the turns that changed files, or undo (revert) or redo the newest one, shell and git changes included.",
    parameters: { type: "object", properties: { action: { type: "string", enum: ["list", "undo", "redo"] } } },
    variants: { undo: () => ({ action: "undo" }) },
    clearance: "write",
    clearanceFor: ({ action }) => (action === "undo" || action === "redo" ? "write" : "read"),
    annotations: { unwatched: true, mainAgentOnly: true },

    async run({ action }) {
      if (action === "undo" || action === "redo") {
        const { text, hasFailed } = await move(host, action);
        return { text, ok: !hasFailed };
      }
      const turns = await (await host.undo()).list(MAX_TURNS);
      const lines = turns.map(
        ({ title, at, files, git }) =>
          `${new Date(at).toISOString()} ${title}: ${summarise([...files, ...git.map((name) => `git ${name}`)].join(", "), 300)}`,
      );
      return lines.join("\n") || "No turn has changed a file.";
    },
  });

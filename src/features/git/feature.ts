import { defineTool, objectOf, type Tool } from "../../core/index.js";
import type { Host } from "../../host/host.js";
import type { Feature } from "../feature.js";

export const git: Feature = ({ host }) => ({
  tools: [gitTool(host)],
  kinds: async () => [(await import("./kind.js")).git],
  async afterTurn(turn, { stop_reason }) {
    if (host.settings.git.auto_commit && stop_reason === "done")
      await (await import("../../host/git/auto-commit.js")).commitTurn(host, turn);
  },
});

const gitTool = (host: Host): Tool =>
  defineTool({
    name: "git",
    description: "Read a git repository: status (the default), diff, log, show or blame. It changes nothing.",
    parameters: objectOf([], {
      action: { type: "string", enum: ["status", "diff", "log", "show", "blame"] },
      ref: { type: "string", description: "A commit or a range; --staged for diff; COMMIT:FILE for show" },
      path: { type: "string", description: "Only this file or folder" },
    }),
    synonyms: {
      action: ["command", "subcommand", "operation"],
      ref: ["revision", "rev", "commit", "branch"],
      path: ["file_path", "file"],
    },
    clearance: "read",
    access: ({ path }) => ({ reads: path ? [path] : [] }),
    run: async ({ action = "status", ...query }, call) =>
      (await import("./query.js")).queryGit(host, { action, ...query }, call),
  });

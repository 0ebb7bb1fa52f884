import { defineTool, type Tool } from "../../core/tool.js";
import type { Host } from "../../host/host.js";

export const git = (host: Host): Tool =>
  defineTool({
    name: "git",
    description: "Read a git repository: status (the default), diff, log, show or blame. It changes nothing.",
    parameters: {
      type: "object",
      properties: {
        action: { type: "string", enum: ["status", "diff", "log", "show", "blame"] },
        ref: { type: "string", description: "A commit or a range; --staged for diff; COMMIT:FILE for show" },
        path: { type: "string", description: "Only this file or folder" },
      },
    },
    synonyms: {
      action: ["command", "subcommand", "operation"],
      ref: ["revision", "rev", "commit", "branch"],
      path: ["file_path", "file"],
    },
    clearance: "read",
    access: ({ path }) => ({ reads: path ? [path] : [] }),
    run: async ({ action = "status", ...query }, call) =>
      (await import("./git-query.js")).queryGit(host, { action, ...query }, call),
  });

import type { Host } from "../../host/host.js";
import type { ApprovalScope } from "../../host/net/policy.js";
import type { Subject } from "./subjects.js";

/** Approvals that outlast one call. Each covers exactly the command, path or domain that the user was shown. */
export interface Grants {
  lookUp(tool: string): Promise<(subject?: Subject) => boolean>;
  /** No subjects means the whole tool. */
  add(tool: string, subjects: Subject[], duration: ApprovalScope): Promise<void>;
}

export function createGrants({ store, settings }: Host): Grants {
  const stored = store.records<string>("grant");
  const session = new Set<string>();
  // A path is granted to every tool alike, so that approving an edit also approves the next write.
  const keyOf = (tool: string, subject?: Subject): string =>
    JSON.stringify([subject?.kind === "write" ? "" : tool, subject?.kind, subject?.text]);

  return {
    async lookUp(tool) {
      const keys = new Set([...session, ...(await stored.values(settings.cwd))]);
      return (subject) => keys.has(keyOf(tool, subject));
    },
    async add(tool, subjects, duration) {
      for (const key of subjects.length > 0 ? subjects.map((subject) => keyOf(tool, subject)) : [keyOf(tool)]) {
        if (duration === "always") await stored.set(settings.cwd, key, key);
        else session.add(key);
      }
    },
  };
}

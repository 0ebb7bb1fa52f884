import type { Host } from "../../host/host.js";
import type { ApprovalScope } from "../../host/net/policy.js";
import type { Case } from "./judge.js";
import { covers, describeSimilar, type Similar } from "./similar.js";
import { describeSubject, type Subject } from "./subjects.js";

/** No subject means the whole tool. */
type Granted = Pick<Subject, "kind" | "text"> | Similar | undefined;

/** Approvals that outlast one call. Each covers exactly what the user was shown. */
export interface Grants {
  lookUp(tool: string): Promise<Pick<Case, "isGranted" | "isSimilarGranted">>;
  /** An empty list means the whole tool. */
  add(tool: string, granted: Granted[], duration: ApprovalScope): Promise<void>;
  list(): Promise<Grant[]>;
}

export interface Grant {
  scope: string;
  duration: "session" | "always";
  revoke(): Promise<void>;
}

/** A path is granted to every tool alike, so that approving an edit also approves the next write. */
function keyOf(tool: string, granted: Granted): string {
  const isEdit = granted?.kind === "write" || granted?.kind === "edits";
  return JSON.stringify([isEdit ? "" : tool, granted?.kind, granted && "text" in granted ? granted.text : undefined]);
}

function parseKey(key: string): { tool: string; granted: Granted } {
  const [tool, kind, text] = JSON.parse(key);
  return { tool, granted: kind ? { kind, text } : undefined };
}

const isSimilar = (granted: Granted): granted is Similar => granted?.kind === "edits" || granted?.kind === "prefix";

export function describeGranted(tool: string, granted: Granted, { paths }: Host): string {
  if (!granted) return `every call of ${tool}`;
  return isSimilar(granted) ? describeSimilar(granted) : describeSubject(granted, paths);
}

export function createGrants(host: Host): Grants {
  const { cwd, workspace } = host.settings;
  const stored = host.store.records<string>("grant");
  const session = new Set<string>();

  return {
    async lookUp(name) {
      const keys = new Set([...session, ...(await stored.values(cwd))]);
      const wide = [...keys]
        .map(parseKey)
        .flatMap(({ tool, granted }) => (isSimilar(granted) && (tool === "" || tool === name) ? granted : []));
      return {
        isGranted: (subject) => keys.has(keyOf(name, subject)),
        isSimilarGranted: (subject) => wide.some((similar) => covers(similar, subject, workspace)),
      };
    },
    async add(tool, granted, duration) {
      for (const key of (granted.length > 0 ? granted : [undefined]).map((each) => keyOf(tool, each))) {
        if (duration === "always") await stored.set(cwd, key, key);
        else session.add(key);
      }
    },
    async list() {
      const grantOf = (key: string, duration: Grant["duration"]): Grant => ({
        duration,
        scope: describeGranted(parseKey(key).tool, parseKey(key).granted, host),
        revoke: async () => void (duration === "always" ? await stored.delete(cwd, key) : session.delete(key)),
      });
      const always = (await stored.values(cwd)).map((key) => grantOf(key, "always"));
      return [...[...session].map((key) => grantOf(key, "session")), ...always];
    },
  };
}

import { randomUUID } from "node:crypto";
import { parse } from "cookie";
import { millisecondsOf, UsageError } from "../../core/index.js";
import type { WorkflowTask } from "../../features/workflows/index.js";
import type { HttpContext } from "../../host/net/server.js";
import { createMemorySessions, type WorkflowSessions } from "../../host/store/workflow-sessions.js";
import type { WorkflowSession } from "../../workflow/definitions.js";
import type { Site } from "./site.js";

export interface SiteSessions {
  store: WorkflowSessions;
  /** Loads the caller's session around a run. What the run set is kept even if it then fails, as a count of tries must be. */
  around<T>(c: HttpContext, work: (session: WorkflowSession) => Promise<T>): Promise<T>;
  /** The caller's session, for a run that goes on after the request. */
  hold(c: HttpContext): Promise<WorkflowTask["session"]>;
}

const COOKIE = "kdeps_session_id";
const ID = /^[\w-]{1,128}$/;
const HOUR_SECONDS = 3600;

export function createSessions({ host, runner, report }: Site): SiteSessions {
  const { file, name, settings } = runner.workflow;
  // By file, since a browser sends one cookie to every port and two projects may share a name. But replicas' paths differ.
  const owner = host.store.sharedAt ? JSON.stringify([host.settings.store.project ?? "", name]) : file;
  const { type, ttl = "30m" } = settings.session ?? {};
  const ttlMs = millisecondsOf(ttl);
  if (!ttlMs) throw new UsageError(`${file}: session.ttl cannot be ${ttl}. Write one such as 30m, up to 596h.`);
  if (type === "memory" && host.store.sharedAt)
    report("warning: session.type is memory, so replicas do not share sessions. Remove it to use [store] url.");
  const store = type === "memory" ? createMemorySessions() : host.store.workflowSessions;
  const maxAge = Math.max(HOUR_SECONDS, Math.ceil(ttlMs / 1000));

  const attributes = `Max-Age=${maxAge}; Path=/; HttpOnly; SameSite=Lax${settings.certFile ? "; Secure" : ""}`;

  function identify({ env: { incoming, outgoing } }: HttpContext): { id: string; isKnown: boolean } {
    const { cookie } = incoming.headers;
    const given = (cookie && parse(cookie)[COOKIE]) || "";
    const id = ID.test(given) ? given : randomUUID();
    outgoing.setHeader("set-cookie", `${COOKIE}=${id}; ${attributes}`);
    return { id, isKnown: id === given };
  }

  return {
    store,
    async around(c, work) {
      const { id, isKnown } = identify(c);
      const stored = isKnown ? new Map(Object.entries((await store.load(owner, id)) ?? {})) : undefined;
      const values = new Map(stored);
      try {
        return await work({ id, values });
      } finally {
        if (values.size > 0) {
          const changes = [...values].filter(([key, value]) => stored?.get(key) !== value);
          await store.update(owner, id, Object.fromEntries(changes), ttlMs);
        }
      }
    },
    async hold(c) {
      const { id } = identify(c);
      return { owner, id, ttlMs, values: (await store.load(owner, id)) ?? {} };
    },
  };
}

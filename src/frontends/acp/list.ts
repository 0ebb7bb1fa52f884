import { isAbsolute } from "node:path";
import type { ListSessionsRequest, ListSessionsResponse } from "@agentclientprotocol/sdk";
import { UsageError } from "../../core/index.js";
import type { RuntimeOptions } from "../../features/feature.js";
import { realPath } from "../../host/files/paths.js";
import { createStore } from "../../host/store/store.js";
import { loadSettings } from "../../runtime/features.js";

const PAGE = 100;

/** The saved sessions of one folder, or of all, newest first. The cursor is how many have been given. */
export async function listSessions(
  { cwd, cursor }: ListSessionsRequest,
  options: RuntimeOptions,
): Promise<ListSessionsResponse> {
  if (cwd && !isAbsolute(cwd)) throw new UsageError(`The cwd must be an absolute path, not ${cwd}.`);
  if (cursor && !/^\d{1,9}$/.test(cursor)) throw new UsageError("That cursor is not from this list.");
  const [start, end] = [Number(cursor ?? 0), Number(cursor ?? 0) + PAGE];
  const store = createStore((await loadSettings(options)).home);
  try {
    const found = await (cwd ? store.sessions.list(realPath(cwd), end + 1) : store.sessions.search({ limit: end + 1 }));
    const sessions = found.slice(start, end).map(({ id, workspace, title, updatedAt }) => {
      return { sessionId: id, cwd: cwd ?? workspace, title, updatedAt: new Date(updatedAt).toISOString() };
    });
    return { sessions, nextCursor: found.length > end ? String(end) : undefined };
  } finally {
    await store.close();
  }
}

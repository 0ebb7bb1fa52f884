import { reviewChanges } from "../../../features/undo/index.js";
import type { SessionInfo } from "../../../host/store/session-info.js";
import type { Runtime } from "../../../runtime/runtime.js";
import type { Folders } from "../folders.js";
import { notFound, type RouteTable } from "../router.js";
import { isRunning, readTimeline } from "../timeline.js";
import type { ChangesView, SessionPageView, SessionsView, TurnView } from "../views.js";

const MAX_SESSIONS = 200;
const USUAL_TURNS = 10;
const USUAL_STEPS = 50;
const NAMED_PATHS = 3;

export function sessionRoutes(runtime: Runtime, folders: Folders): RouteTable {
  const { store, settings, paths, secrets } = runtime.host;
  const folderOf = (workspace: string): string | undefined =>
    workspace === settings.cwd ? undefined : paths.show(workspace);

  async function find(id: string): Promise<SessionInfo> {
    const session = (await store.sessions.find(id)).find((each) => each.id === id);
    return session ?? notFound(`There is no session ${id}. Choose one from the list.`);
  }

  async function list(query: string): Promise<SessionsView> {
    const found = await store.sessions.search({ within: settings.cwd, query, limit: MAX_SESSIONS + 1 });
    const views = found.slice(0, MAX_SESSIONS).map(async ({ workspace, ...session }) => ({
      ...session,
      folder: folderOf(workspace),
      isRunning: isRunning(await store.transcripts.newestTurn(session.id)),
    }));
    return { sessions: await Promise.all(views), hasMore: found.length > MAX_SESSIONS };
  }

  /** `first` is the number of the oldest turn to give, and `skip` says where some turns' steps start. */
  async function timeline(id: string, query: URLSearchParams): Promise<SessionPageView> {
    const { title, workspace } = await find(id);
    const starts = (await store.transcripts.prompts(id)).map((prompt) => prompt.id);
    const search = query.get("search") ?? "";
    const hits = search ? await store.transcripts.hits(id, search) : [];
    const fitting = [...new Set(hits.map((hit) => starts.findLastIndex((start) => start <= hit) + 1))].filter(Boolean);
    const numbers = fitting.length > 0 ? fitting : starts.map((_, index) => index + 1);
    const oldest = Number(query.get("first")) || Infinity;
    const shown = numbers.filter((number, index) => number >= oldest || index >= numbers.length - USUAL_TURNS);
    const readOne = async (number: number): Promise<TurnView[]> =>
      (await readTimeline(runtime, id, 1, starts[number])).turns.slice(-1);
    const turns =
      fitting.length > 0
        ? (await Promise.all(shown.map(readOne))).flat()
        : (await readTimeline(runtime, id, shown.length)).turns;

    // The folder may be gone, and its turns are still worth reading.
    const host = await folders.hostOf(workspace).catch(() => undefined);
    const states = await (await host?.undo())?.states();
    const skips = new Map(query.getAll("skip").map((pair) => pair.split(":").map(Number) as [number, number]));
    for (const turn of turns) {
      turn.undo = states?.get(turn.id ?? "");
      shorten(turn, skips);
    }
    const [earlier] = numbers.slice(0, numbers.length - shown.length).slice(-USUAL_TURNS);
    const counts = { total: starts.length, fitting: fitting.length, first: shown[0], earlier };
    return { title, folder: folderOf(workspace), turns, search, ...counts };
  }

  /** The files of a session or of one `turn`, or with a `path` that file's whole diff. */
  async function changes(session: string, query: URLSearchParams): Promise<ChangesView> {
    const host = await folders.hostOf((await find(session)).workspace);
    const [turn, path] = ["turn", "path"].map((name) => query.get(name) ?? undefined);
    const wanted = path === undefined ? { namesOnly: true } : { paths: [path] };
    const { files, gaps, unrecorded } = await reviewChanges(host, { session, turn, ...wanted });
    if (!turn || unrecorded.length === 0) return secrets.redactDeep({ files, gaps });
    const saved = (await store.transcripts.prompts(session)).find((each) => each.turn === turn)?.paths ?? [];
    const bare = { diff: "", added: 0, removed: 0, notes: ["undo no longer keeps its diff"] };
    const names = saved.filter((each) => each === (path ?? each));
    return secrets.redactDeep({ files: names.map((each) => ({ path: each, ...bare })), gaps: [] });
  }

  return {
    "/api/sessions": { GET: ({ query }) => list(query.get("search") ?? "") },
    "/api/sessions/*": { GET: ({ name, query }) => timeline(name, query) },
    "/api/sessions/*/changes": { GET: ({ name, query }) => changes(name, query) },
  };
}

/** The whole of a long turn is megabytes at every asking, with what happens now far below the screen. */
function shorten(turn: TurnView, skips: Map<number, number>): void {
  const skipped = Math.min(turn.steps.length - USUAL_STEPS, skips.get(turn.at) ?? Infinity);
  if (skipped > 0) turn.skipped = turn.steps.splice(0, skipped).length;
  turn.paths = turn.paths?.slice(0, NAMED_PATHS);
  const calls = turn.steps.flatMap((step) => (step.kind === "reply" ? step.calls : []));
  for (const { subagent } of calls) if (subagent) shorten(subagent, skips);
}

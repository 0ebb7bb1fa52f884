import type { Host } from "../../../host/host.js";
import type { Runtime } from "../../../runtime/runtime.js";
import { notFound, type RouteTable } from "../router.js";
import { isRunning, readTimeline } from "../timeline.js";
import type { JobView, LogView, SessionView, TimelineView, TurnView } from "../views.js";

const MAX_SESSIONS = 200;
const USUAL_TURNS = 10;
const USUAL_STEPS = 50;

export function sessionRoutes(runtime: Runtime): RouteTable {
  const { store, settings } = runtime.host;
  async function list(): Promise<SessionView[]> {
    const views = (await store.sessions.list(settings.cwd, MAX_SESSIONS)).map(async ({ id, title, updatedAt }) => {
      return { id, title, updatedAt, isRunning: isRunning(await store.transcripts.newestTurn(id)) };
    });
    return Promise.all(views);
  }

  async function timeline(id: string, query: URLSearchParams): Promise<TimelineView> {
    const count = (name: string, usual: number): number => Number(query.get(name)?.match(/^[1-9]\d{0,5}$/) ?? usual);
    const { turns, hasEarlier } = await readTimeline(runtime, id, count("turns", USUAL_TURNS));
    if (turns.length === 0) notFound(`There is no session ${id}. Choose one from the list.`);
    for (const turn of turns) shorten(turn, count("steps", USUAL_STEPS));
    return { turns, hasEarlier };
  }

  return {
    "/api/sessions": { GET: list },
    "/api/sessions/*": { GET: ({ name, query }) => timeline(name, query) },
  };
}

/** The whole of a long turn is megabytes at every asking, with what happens now far below the screen. */
function shorten(turn: TurnView, kept: number): void {
  if (turn.steps.length > kept) turn.skipped = turn.steps.splice(0, turn.steps.length - kept).length;
  const calls = turn.steps.flatMap((step) => (step.kind === "reply" ? step.calls : []));
  for (const { subagent } of calls) if (subagent) shorten(subagent, kept);
}

export function jobRoutes({ shell: { jobs }, secrets }: Host): RouteTable {
  const list = async (): Promise<JobView[]> => secrets.redactDeep(await jobs.list()).reverse();
  const log = async (id: string): Promise<LogView> =>
    (await jobs.logs(Number(id), secrets.redact)) ?? notFound(`There is no job ${id}.`);
  return { "/api/jobs": { GET: list }, "/api/jobs/*/log": { GET: ({ name }) => log(name) } };
}

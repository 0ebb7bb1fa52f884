import type { Runtime } from "../../../assemble/types.js";
import { notFound, type Routes } from "../router.js";
import { isRunning, readTimeline } from "../timeline.js";
import type { SessionView, TimelineView } from "../views.js";

const MAX_SESSIONS = 200;
const USUAL_TURNS = 10;

export function sessionRoutes(runtime: Runtime): Routes {
  const { store, settings } = runtime.host;
  async function list(): Promise<SessionView[]> {
    const views = (await store.sessions.list(settings.cwd, MAX_SESSIONS)).map(async ({ id, title, updatedAt }) => {
      return { id, title, updatedAt, isRunning: isRunning(await store.transcripts.newestTurn(id)) };
    });
    return Promise.all(views);
  }

  async function timeline(id: string, turns: string | null): Promise<TimelineView> {
    const view = await readTimeline(runtime, id, /^[1-9]\d{0,5}$/.test(turns ?? "") ? Number(turns) : USUAL_TURNS);
    return view.turns.length > 0 ? view : notFound(`There is no session ${id}. Choose one from the list.`);
  }

  return {
    "/api/sessions": { GET: list },
    "/api/sessions/*": { GET: ({ name, query }) => timeline(name, query.get("turns")) },
  };
}

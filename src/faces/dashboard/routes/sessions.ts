import type { Host } from "../../../host/host.js";
import { notFound, type Routes } from "../router.js";
import { isRunning, readTimeline } from "../timeline.js";
import type { SessionView, TimelineView } from "../views.js";

const MAX_SESSIONS = 200;
const USUAL_TURNS = 10;

export function sessionRoutes({ store: { sessions, transcripts }, settings }: Host): Routes {
  async function list(): Promise<SessionView[]> {
    const views = (await sessions.list(settings.cwd, MAX_SESSIONS)).map(async ({ id, title, updatedAt }) => {
      return { id, title, updatedAt, isRunning: isRunning(await transcripts.newestTurn(id)) };
    });
    return Promise.all(views);
  }

  async function timeline(id: string, turns: string | null): Promise<TimelineView> {
    const view = await readTimeline(transcripts, id, /^[1-9]\d{0,5}$/.test(turns ?? "") ? Number(turns) : USUAL_TURNS);
    return view.turns.length > 0 ? view : notFound(`There is no session ${id}. Choose one from the list.`);
  }

  return {
    "/api/sessions": { GET: list },
    "/api/sessions/*": { GET: ({ name, query }) => timeline(name, query.get("turns")) },
  };
}

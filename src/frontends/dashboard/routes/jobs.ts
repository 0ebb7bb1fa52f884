import type { Host } from "../../../host/host.js";
import { notFound, type RouteTable } from "../router.js";
import type { JobView, LogView } from "../views.js";

export function jobRoutes({ shell: { jobs }, secrets }: Host): RouteTable {
  const list = async (): Promise<JobView[]> => secrets.redactDeep(await jobs.list()).reverse();
  const log = async (id: string): Promise<LogView> =>
    (await jobs.logs(Number(id), secrets.redact)) ?? notFound(`There is no job ${id}.`);
  return { "/api/jobs": { GET: list }, "/api/jobs/*/log": { GET: ({ name }) => log(name) } };
}

import { existsSync } from "node:fs";
import { join } from "node:path";
import { readLog } from "../../../dispatch/cap.js";
import type { Host } from "../../../host/host.js";
import { jobsFolder, runFiles } from "../../../host/shell/job-files.js";
import { readRecord } from "../../../host/shell/jobs.js";
import { notFound, type Routes } from "../router.js";
import type { JobView, LogView } from "../views.js";

export function jobRoutes({ shell, settings, secrets }: Host): Routes {
  const folder = jobsFolder(settings);
  const list = async (): Promise<JobView[]> => secrets.redactDeep(await shell.jobs.list()).reverse();
  const read = (path: string): string => (existsSync(path) ? readLog(path, secrets.redact).text : "");

  function log(id: string): LogView {
    const record = readRecord(join(folder, `${Number(id)}.json`)) ?? notFound(`There is no job ${id}.`);
    const { stdout, stderr } = runFiles(folder, record.mark);
    return { stdout: read(stdout), stderr: read(stderr) };
  }

  return { "/api/jobs": { GET: list }, "/api/jobs/*/log": { GET: ({ name }) => log(name) } };
}

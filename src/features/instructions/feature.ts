import { relative } from "node:path";
import { LRUCache } from "lru-cache";
import { lazy, messageOf, warning } from "../../core/index.js";
import { compileGlob } from "../../host/files/glob.js";
import { type Instructions, instructionsIn, startingInstructions } from "../../host/files/instruction-files.js";
import { ancestorsOf, isWithin } from "../../host/files/paths.js";
import type { Feature } from "../feature.js";

const MAX_SESSIONS = 200;

interface Reached {
  /** What calls have touched since the last request. */
  paths: Set<string>;
  /** By folder, read when work first reaches it. */
  found: Map<string, Instructions[]>;
  told: Set<string>;
}

/** A subfolder's instructions, and rules with `paths`, reach the model when its work reaches those files. */
export const instructions: Feature = ({ host }) => {
  const { cwd, workspace } = host.settings;
  const sessions = new LRUCache<string, Reached>({ max: MAX_SESSIONS });
  const atStart = new Set(ancestorsOf(cwd));
  const rules = lazy(async () => (await startingInstructions(host)).filter(({ only }) => only));

  async function holdingFor(path: string, { found }: Reached): Promise<Instructions[]> {
    const folders = ancestorsOf(path).filter(
      (folder) =>
        !atStart.has(folder) && !folder.includes("/node_modules") && workspace.some((root) => isWithin(root, folder)),
    );
    for (const folder of folders) if (!found.has(folder)) found.set(folder, await instructionsIn(folder, host));
    return [...(await rules()), ...folders.flatMap((folder) => found.get(folder) ?? [])].filter(
      ({ only }) =>
        !only ||
        only.globs.some((glob) =>
          compileGlob(glob, { dot: true, basename: !glob.includes("/") })(relative(only.root, path)),
        ),
    );
  }

  return {
    remindsSubagents: true,
    async annotate({ ok = true }, { paths, reader, turn }) {
      if (!ok || reader === "caller" || paths.length === 0) return undefined;
      const reached = sessions.get(turn.session) ?? { paths: new Set(), found: new Map(), told: new Set() };
      sessions.set(turn.session, reached);
      for (const path of paths) reached.paths.add(path);
      return undefined;
    },
    async remind(turn, { isFresh }) {
      const reached = sessions.get(turn.session);
      if (!reached) return undefined;
      // A summary has taken their place.
      if (isFresh) reached.told.clear();
      const news: string[] = [];
      for (const path of reached.paths) {
        reached.paths.delete(path);
        const holding = await holdingFor(path, reached).catch((error) => {
          turn.emit(warning(`The instructions for ${host.paths.show(path)} were not read: ${messageOf(error)}`));
          return [];
        });
        const untold = holding.filter((each) => !reached.told.has(each.path));
        for (const each of untold) reached.told.add(each.path);
        news.push(...untold.flatMap(({ sections }) => sections));
      }
      return news.length > 0 ? `These hold for the files that you have reached.\n${news.join("\n\n")}` : undefined;
    },
  };
};

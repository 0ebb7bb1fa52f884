import { join } from "node:path";
import { formatDuration, messageOf, race } from "../../core/index.js";
import { openModules } from "../../host/files/modules.js";
import { type FolderContent, readFolder } from "../../host/files/user-folders.js";
import type { Feature, FeatureContext, FeatureParts } from "../feature.js";
import { adopt } from "./adopt.js";

const ENTRY = /^[^/._][^/]*((?<!\.d|\.test)\.m?[jt]s|\/index\.m?[jt]s)$/;
const LOAD_MS = 10_000;

/** A feature for each file at the top of the folder, and for each subfolder that has an index. */
export async function* loadFolder(
  { path, trusted }: { path: string; trusted?: FolderContent },
  context: FeatureContext,
): AsyncGenerator<Feature> {
  const { host, warn } = context;
  try {
    const content = trusted ?? readFolder(path, ["node_modules", ".git"]);
    const importFile = await openModules(content, host.settings.home);
    for (const name of [...content.files.keys()].filter((each) => ENTRY.test(each))) {
      const file = join(path, name);
      yield () =>
        load(importFile(name), file, context).catch((error) => {
          warn(`The extension ${file} did not load: ${messageOf(error)}`);
          return {};
        });
    }
  } catch (error) {
    warn(`The extensions in ${path} did not load: ${messageOf(error)}`);
  }
}

async function load(
  module: Promise<{ default?: unknown }>,
  file: string,
  context: FeatureContext,
): Promise<FeatureParts> {
  const making = module.then(async ({ default: feature }) => {
    if (typeof feature !== "function")
      throw new Error("its default export must be a function, as in: export default () => ({ tools: [] })");
    return { parts: await (feature as Feature)(context) };
  });
  const made = await race(making, { late: LOAD_MS });
  if (made === "late") throw new Error(`it took over ${formatDuration(LOAD_MS)}. Move slow work to start().`);
  return adopt(made.parts, file, context);
}

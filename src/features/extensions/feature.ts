// The user's own features: those in `extensions/` folders, and those that a library caller passes.

import { userFolders } from "../../host/files/user-folders.js";
import type { Feature, FeatureContext } from "../feature.js";
import { adopt } from "./adopt.js";

/** The caller's are refused if they are wrong. One from a file that fails to load is named, and the rest go on. */
export async function* findExtensions(context: FeatureContext): AsyncGenerator<Feature> {
  const { host, options, warn } = context;
  const given = [() => ({ tools: options.tools }), ...(options.extensions ?? [])];
  for (const [index, feature] of given.entries())
    yield async () => adopt(await feature(context), feature.name || `extensions[${index - 1}]`, context);

  for (const folder of userFolders("extensions", host.settings, { ...options, warn }))
    yield* (await import("./load.js")).loadFolder(folder, context);
}

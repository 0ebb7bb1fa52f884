import { basics } from "../features/basics/feature.js";
import { browser } from "../features/browser/feature.js";
import { browserSettings } from "../features/browser/settings.js";
import { code, codeSettings } from "../features/code/feature.js";
import { compute, computeSettings } from "../features/compute/feature.js";
import { debug, debugSettings } from "../features/debug/feature.js";
import { documents } from "../features/documents/feature.js";
import { email } from "../features/email/feature.js";
import { findExtensions } from "../features/extensions/feature.js";
import type { Feature, FeatureContext } from "../features/feature.js";
import { files } from "../features/files/feature.js";
import { finish } from "../features/finish/feature.js";
import { git } from "../features/git/feature.js";
import { instructions } from "../features/instructions/feature.js";
import { integrations } from "../features/integrations/feature.js";
import { kv, kvSettings } from "../features/kv/feature.js";
import { mcp } from "../features/mcp/feature.js";
import { mcpSettings } from "../features/mcp/settings.js";
import { media } from "../features/media/feature.js";
import { mediaSettings } from "../features/media/settings.js";
import { memory } from "../features/memory/feature.js";
import { planning } from "../features/planning/feature.js";
import { promptCommands } from "../features/prompt-commands/feature.js";
import { retrieval } from "../features/retrieval/feature.js";
import { retrievalSettings } from "../features/retrieval/settings.js";
import { runs, runsSettings } from "../features/runs/feature.js";
import { schedules } from "../features/schedules/feature.js";
import { shell } from "../features/shell/feature.js";
import { skills } from "../features/skills/feature.js";
import { sql } from "../features/sql/feature.js";
import { subagents } from "../features/subagents/feature.js";
import { undo } from "../features/undo/feature.js";
import { web } from "../features/web/feature.js";
import { workflows } from "../features/workflows/feature.js";
import { table } from "../settings/fields.js";
import { readSettings } from "../settings/load.js";
import type { Options } from "../settings/overrides.js";
import { COMMON_SECTIONS } from "../settings/schema.js";
import type { Settings } from "../settings/settings.js";

const BUILT_IN: Feature[] = [
  finish,
  instructions,
  files,
  shell,
  git,
  basics,
  planning,
  undo,
  memory,
  kv,
  compute,
  sql,
  web,
  integrations,
  documents,
  media,
  retrieval,
  browser,
  code,
  debug,
  subagents,
  skills,
  email,
  workflows,
  runs,
  schedules,
  mcp,
];

/** The user's own come after the built-in ones, so that they can see which names are taken. */
export async function* allFeatures(context: FeatureContext): AsyncGenerator<Feature> {
  yield* BUILT_IN;
  yield* findExtensions(context);
  // Of two commands with one name the first is used, and any of the user's may replace /init or /review.
  yield promptCommands;
}

export const SCHEMA = table({
  ...COMMON_SECTIONS,
  ...computeSettings,
  ...kvSettings,
  ...browserSettings,
  ...retrievalSettings,
  ...mediaSettings,
  ...codeSettings,
  ...debugSettings,
  ...mcpSettings,
  ...runsSettings,
});

/** `warn` gets the faults that do not stop the start. */
export function loadSettings(options: Options = {}, warn: (text: string) => void = () => {}): Promise<Settings> {
  return readSettings(options, { schema: SCHEMA, warn });
}

import type { FeatureMaker } from "../types.js";
import { basics } from "./basics.js";
import { browser } from "./browser.js";
import { code } from "./code.js";
import { compute } from "./compute.js";
import { custom } from "./custom.js";
import { debugging } from "./debugging.js";
import { documents } from "./documents.js";
import { mcp } from "./mcp.js";
import { media } from "./media.js";
import { retrieval } from "./retrieval.js";
import { skills } from "./skills.js";
import { state } from "./state.js";
import { subagents } from "./subagents.js";
import { undo } from "./undo.js";
import { web } from "./web.js";
import { workflows } from "./workflows.js";

/** Tools named by the user come last, so that they can see which names are taken. */
export const FEATURES: FeatureMaker[] = [
  basics,
  undo,
  state,
  compute,
  web,
  documents,
  media,
  retrieval,
  browser,
  code,
  debugging,
  subagents,
  skills,
  custom,
  workflows,
  mcp,
];

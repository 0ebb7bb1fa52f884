#!/usr/bin/env node
// It is bundled as a script, which spares each start the loader of ES modules.
import { join } from "node:path";
import { findHomes } from "../../settings/settings.js";
import { runCached } from "./code-cache.js";

/** The chunk that holds main.ts. The bundler fills it in. */
declare const MAIN_CHUNK: string;

runCached(MAIN_CHUNK, join(findHomes(process.env).home, "cache"));

#!/usr/bin/env node
// It is bundled as a script, which spares each start the loader of ES modules.
import { join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { findHomes } from "../../settings/home.js";
import { runCached } from "./code-cache.js";

/** The chunk that holds main.ts. The bundler fills it in. */
declare const MAIN_CHUNK: string;

// Node's own modules come with bytecode, which V8 refuses once a flag has changed.
for (const name of ["node:child_process", "node:crypto", "node:http"]) require(name);

// An agent's garbage is small and dies young, so the space for it need not grow, nor threads be woken to clear it.
setFlagsFromString("--semi-space-growth-factor=1 --no-parallel-scavenge");

runCached(MAIN_CHUNK, join(findHomes(process.env).home, "cache"));

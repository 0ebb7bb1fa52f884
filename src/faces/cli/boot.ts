#!/usr/bin/env node
import { join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { findHomes } from "../../settings/home.js";
import { runCached } from "./code-cache.js";

/** The chunk that holds main.ts. The bundler fills it in. */
declare const MAIN_CHUNK: string;

// An agent's garbage is small and dies young, so the space for it need not grow by tens of megabytes.
setFlagsFromString("--semi-space-growth-factor=1");

runCached(MAIN_CHUNK, join(findHomes(process.env).home, "cache"));

import type { Host } from "../../host/host.js";
import { checkKey } from "../../host/store/limits.js";
import type { Fact, Memory } from "../../host/store/memory.js";

export const KEY = { type: "string" } as const;
export const KEY_SYNONYMS = ["name", "title", "topic"];

export const memoryOf = (host: Host): Memory => host.store.memory(host.project());

/** A key as it is stored. */
export const keyOf = ({ secrets }: Host, key: string): string => secrets.redact(checkKey(key.trim()));

export const lineOf = ({ key, value }: Fact): string => `${key}: ${value.replaceAll("\n", "\n  ")}`;

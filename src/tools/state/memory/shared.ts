import { locateRepository } from "../../../host/git/locate.js";
import type { Host } from "../../../host/host.js";
import type { Fact, Memory } from "../../../host/store/memory.js";
import { checkKey } from "../limits.js";

export const KEY = { type: "string" } as const;
export const KEY_SYNONYMS = ["name", "title", "topic"];

const projects = new WeakMap<Host, string>();

/** The repository's top, else the working folder. It is settled once, so that a `git init` takes no facts away. */
export function projectOf(host: Host): string {
  const { cwd } = host.settings;
  const project = projects.get(host) ?? locateRepository(cwd)?.top ?? cwd;
  projects.set(host, project);
  return project;
}

export const memoryOf = (host: Host): Memory => host.store.memory(projectOf(host));

/** A key as it is stored. */
export const keyOf = ({ secrets }: Host, key: string): string => secrets.redact(checkKey(key.trim()));

export const lineOf = ({ key, value }: Fact): string => `${key}: ${value.replaceAll("\n", "\n  ")}`;

import { locateRepository } from "../../../host/git/locate.js";
import { originOf } from "../../../host/git/origin.js";
import type { Host } from "../../../host/host.js";
import type { Fact, Memory } from "../../../host/store/memory.js";
import { checkKey } from "../limits.js";

export const KEY = { type: "string" } as const;
export const KEY_SYNONYMS = ["name", "title", "topic"];

const projects = new WeakMap<Host, string>();

/** It is settled once, so that a `git init` takes no facts away. */
export function projectOf(host: Host): string {
  const project = projects.get(host) ?? findProject(host);
  projects.set(host, project);
  return project;
}

/** The repository's top, else the working folder. Paths differ between machines, so a shared store prefers a name. */
function findProject({ settings, store }: Host): string {
  const repository = locateRepository(settings.cwd);
  const name = store.sharedAt && (settings.store.project || (repository && originOf(repository)));
  return name || (repository?.top ?? settings.cwd);
}

export const memoryOf = (host: Host): Memory => host.store.memory(projectOf(host));

/** A key as it is stored. */
export const keyOf = ({ secrets }: Host, key: string): string => secrets.redact(checkKey(key.trim()));

export const lineOf = ({ key, value }: Fact): string => `${key}: ${value.replaceAll("\n", "\n  ")}`;

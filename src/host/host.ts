import { lazy } from "../core/lazy.js";
import type { PermissionMode, Rule, SubjectKind } from "../core/permission.js";
import type { Settings } from "../settings/settings.js";
import { createFiles, type Files } from "./files/files.js";
import type { Journal } from "./files/journal/journal.js";
import { createPaths, type Paths } from "./files/paths.js";
import { createSearch, type Search } from "./files/search.js";
import { createSpills, type Spills } from "./files/spills.js";
import type { GitGuard } from "./git/config-guard.js";
import { createLog, type Log } from "./log.js";
import { createSecrets, type Secrets } from "./secrets/secrets.js";
import { createShell, type Shell } from "./shell/shell.js";
import { storeVariables } from "./store/postgres/address.js";
import { createStore, type Store } from "./store/store.js";

/** The guarded ways to touch the world, for one workspace. Each opens what it needs on first use. */
export interface Host {
  settings: Settings;
  /** The user can change it between calls. */
  mode(): PermissionMode;
  /** The rules that close a path, command or domain to its usual tool. They bind every other tool too. */
  sharedRules(kind: SubjectKind): Rule[];
  paths: Paths;
  files: Files;
  search: Search;
  spills: Spills;
  shell: Shell;
  secrets: Secrets;
  store: Store;
  journal(): Promise<Journal>;
  gitGuard(): Promise<GitGuard>;
  log: Log;
  close(): Promise<void>;
}

export interface Policy extends Pick<Host, "mode" | "sharedRules"> {
  /** Variables that no command gets. */
  withheld: string[];
}

export function createHost(settings: Settings, { mode, sharedRules, withheld }: Policy): Host {
  const paths = createPaths(settings, sharedRules);
  const store = createStore(settings.home, settings.store.url);
  const secrets = createSecrets(settings);
  const spills = createSpills(settings.home);
  const shell = createShell({ settings, paths, mode, withheld: [...withheld, ...storeVariables(settings)] });
  const journal = lazy(async () => (await import("./files/journal/journal.js")).createJournal(settings, paths));
  const files = createFiles({ paths, spills, store, secrets, journal });
  return {
    settings,
    mode,
    sharedRules,
    paths,
    files,
    search: createSearch({ settings, paths, files }),
    spills,
    shell,
    secrets,
    store,
    journal,
    gitGuard: lazy(async () => (await import("./git/config-guard.js")).createGitGuard(settings)),
    log: createLog(settings, secrets),
    async close() {
      await shell.close();
      await (await journal.made)?.close();
      await store.close();
    },
  };
}

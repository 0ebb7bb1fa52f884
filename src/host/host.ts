import { lazy, type Notice, type PermissionMode, type Rule, race, type SubjectKind } from "../core/index.js";
import type { Settings } from "../settings/settings.js";
import { createFiles, type Files } from "./files/files.js";
import { createPaths, type Paths } from "./files/paths.js";
import { createSearch, type Search } from "./files/search.js";
import { createSpills, type Spills } from "./files/spills.js";
import type { GitGuard } from "./git/config-guard.js";
import { locateRepository, originOf } from "./git/locate.js";
import { createLog, type Log } from "./log.js";
import type { NetworkPolicy } from "./net/policy.js";
import { createPrograms, type Programs } from "./processes/programs.js";
import { createPools, type Pools } from "./processes/workers/pool.js";
import { createSecrets, type Secrets } from "./secrets/secrets.js";
import { createShell } from "./shell/shell.js";
import type { Shell } from "./shell/types.js";
import { storeVariables } from "./store/postgres/address.js";
import { createStore, type Store } from "./store/store.js";
import { createWaiters, type Waiters } from "./store/waiting.js";
import type { Undo } from "./undo/undo.js";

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
  programs: Programs;
  network(): Promise<NetworkPolicy>;
  secrets: Secrets;
  store: Store;
  waiters: Waiters;
  /** Workers and connections that are kept between calls. */
  pools: Pools;
  /** What this project is called in the store. It is settled once, so that a `git init` takes no facts away. */
  project(): string;
  undo: (() => Promise<Undo>) & { made?: Promise<Undo> };
  gitGuard(): Promise<GitGuard>;
  log: Log;
  close(): Promise<void>;
}

export interface HostPolicy extends Pick<Host, "mode" | "sharedRules"> {
  /** Variables that no command gets. */
  withheld: string[];
  /** Whether a rule denies `read_file` as a whole, or makes it ask. */
  closesReading?(): boolean;
  notify?(notice: Notice): void;
}

/** Without its note of what was read, a file only has to be read again before an edit. */
const LEDGER_GRACE_MS = 2000;

export function createHost(settings: Settings, { mode, sharedRules, ...policy }: HostPolicy): Host {
  const paths = createPaths(settings, sharedRules, policy.closesReading);
  const project = lazy(() => findProject(settings, store));
  const waiters = createWaiters(policy.notify);
  const store: Store = createStore(settings.home, settings.store.url, project, waiters);
  const secrets = createSecrets(settings);
  const spills = createSpills(settings.home);
  const withheld = [...policy.withheld, ...storeVariables(settings), "HANDLOOM_APPROVAL_TOKEN"];
  const network = lazy(
    async (): Promise<NetworkPolicy> =>
      (await import("./net/policy.js")).createNetworkPolicy({
        settings,
        ruled: () => sharedRules("domain").flatMap(({ pattern }) => pattern ?? []),
        approvals: store.records("host"),
        isOwnPort: (port) => shell.serves(port),
      }),
  );
  const guarded = new Set<string>();
  const shell = createShell({ settings, paths, mode, withheld, network, guarded });
  const pools = createPools();
  const undo = lazy(async () =>
    (await import("./undo/undo.js")).createUndo(settings, paths, { guarded, jobs: shell.jobs.list, waiters }),
  );
  const files = createFiles({ home: settings.home, paths, spills, store, secrets, undo });
  return {
    settings,
    mode,
    sharedRules,
    paths,
    files,
    search: createSearch({ settings, paths, files }),
    spills,
    shell,
    programs: createPrograms(settings),
    network,
    secrets,
    store,
    waiters,
    pools,
    project,
    undo,
    gitGuard: lazy(async () => (await import("./git/config-guard.js")).createGitGuard(settings, shell)),
    log: createLog(settings, secrets),
    async close() {
      await Promise.all([pools.close(), shell.close(), race(files.close(), { late: LEDGER_GRACE_MS })]);
      await (await undo.made)?.close();
      waiters.close();
      await store.close();
    },
  };
}

/** The repository's top, else the working folder. Paths differ between machines, so a shared store prefers a name. */
function findProject(settings: Settings, store: Store): string {
  const repository = locateRepository(settings.cwd);
  const name = store.sharedAt && (settings.store.project || (repository && originOf(repository)));
  return name || (repository?.top ?? settings.cwd);
}

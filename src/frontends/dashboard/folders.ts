import { LRUCache } from "lru-cache";
import { createHost, type Host } from "../../host/host.js";
import { loadSettings } from "../../runtime/features.js";
import type { Runtime } from "../../runtime/runtime.js";

const MAX_OPEN = 8;

/** Undo's record belongs to a folder, so a session from a subfolder is read through that folder's host. */
export interface Folders {
  hostOf(folder: string): Promise<Host>;
  close(): Promise<void>;
}

export function createFolders({ host: own, options }: Runtime): Folders {
  const hosts = new LRUCache<string, Host>({
    max: MAX_OPEN,
    async fetchMethod(cwd) {
      // `--trust` was said of the dashboard's own folder.
      const settings = await loadSettings({ ...options, cwd, addDirs: [], trust: false });
      return createHost(settings, { mode: own.mode, sharedRules: own.sharedRules, withheld: [] });
    },
    dispose: (host) => void host.close().catch(() => {}),
  });
  return {
    hostOf: async (folder) => (folder === own.settings.cwd ? own : hosts.forceFetch(folder)),
    close: async () => void (await Promise.all([...hosts.values()].map((host) => host.close()))),
  };
}

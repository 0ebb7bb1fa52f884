import { homedir } from "node:os";
import { resolve } from "node:path";
import { type Environment, type Settings, variable } from "./settings.js";

export function findHomes(env: Environment): Pick<Settings, "home" | "userHome"> {
  const userHome = env.HOME || homedir();
  const home = resolve(expandTilde(variable(env, "HOME") ?? "~/.handloom", userHome));
  return { home, userHome };
}

export function expandTilde(path: string, userHome: string): string {
  return path.replace(/^~(?=\/|$)/, () => userHome);
}

export function tempFolderOf(env: Environment): string {
  return env.TMPDIR || "/tmp";
}

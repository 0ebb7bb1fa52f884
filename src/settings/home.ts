import { homedir } from "node:os";
import { resolve } from "node:path";
import { type Environment, type Settings, variable } from "./settings.js";

export function findHomes(env: Environment): Pick<Settings, "home" | "userHome"> {
  const userHome = env.HOME || homedir();
  const home = resolve((variable(env, "HOME") ?? "~/.handloom").replace(/^~(?=\/|$)/, () => userHome));
  return { home, userHome };
}

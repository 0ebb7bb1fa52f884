import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { onTestFinished } from "vitest";
import { loadSettings } from "../../src/settings/load.js";

/** A working folder, HOME and TMPDIR that last for one test, with an environment that knows nothing else. */
export function scratch(files = {}, extraEnv = {}) {
  // Not under /tmp, which the gate and the sandbox leave writable.
  const root = realpathSync(mkdtempSync("/var/tmp/handloom-test-"));
  onTestFinished(() => rmSync(root, { recursive: true, force: true, maxRetries: 5 }));
  const [cwd, home, tmp] = ["work", "home", "tmp"].map((name) => join(root, name));
  for (const folder of [cwd, home, tmp]) mkdirSync(folder);
  const env = { PATH: process.env.PATH, HOME: home, TMPDIR: tmp, LANG: "C.UTF-8", ...extraEnv };
  const path = (name) => resolve(cwd, name);

  function put(entries) {
    for (const [name, content] of Object.entries(entries)) {
      mkdirSync(dirname(path(name)), { recursive: true });
      writeFileSync(path(name), content);
    }
  }
  put(files);

  const sh = (command) => execFileSync("bash", ["-c", command], { cwd, env, encoding: "utf8", stdio: "pipe" });
  return {
    root,
    cwd,
    home,
    tmp,
    env,
    path,
    put,
    sh,
    read: (name, encoding = "utf8") => readFileSync(path(name), encoding),
    has: (name) => existsSync(path(name)),
    /** Writes the user's settings. */
    configure: (toml) => put({ [join(home, ".handloom/config.toml")]: toml }),
    settings: (options = {}) => loadSettings({ cwd, env, ...options }),
    gitInit: () => sh("git init -q -b main && git config user.name Dev && git config user.email dev@example.invalid"),
  };
}

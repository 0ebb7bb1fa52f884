import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { createServer } from "node:http";
import { dirname, join, resolve } from "node:path";
import { onTestFinished } from "vitest";
import { findSandbox } from "../../src/host/shell/sandbox/sandbox.js";
import { loadSettings } from "../../src/runtime/features.js";
import { findProgram, missing } from "./programs.js";

// Stands in for every default address, so that a test that forgets its model reaches nothing real.
const refuser = createServer((_request, response) => response.writeHead(404).end())
  .listen(0, "127.0.0.1")
  .unref();
await once(refuser, "listening");
const nobody = `http://127.0.0.1:${refuser.address().port}`;
const NO_DEFAULTS = { OLLAMA_HOST: nobody, HF_ENDPOINT: nobody, npm_config_registry: nobody };
// With no sandbox, commands would be denied. The tests of the sandbox itself then skip.
const { kind } = await findSandbox((name) => findProgram(name, process.env), false);
if (kind === "none") NO_DEFAULTS.HANDLOOM_SANDBOX = "off";

export function needSandbox(context) {
  if (kind === "none") missing(context, "a working sandbox");
}

/** A working folder, HOME and TMPDIR that last for one test, with an environment that knows nothing else. */
export function scratch(files = {}, extraEnv = {}) {
  // Not under /tmp, which the gate and the sandbox leave writable.
  const root = realpathSync(mkdtempSync("/var/tmp/handloom-test-"));
  // On Node 20 rmSync's retries miss a file that an ending process writes meanwhile.
  onTestFinished(() => rm(root, { recursive: true, force: true, maxRetries: 5 }));
  const [cwd, home, tmp] = ["work", "home", "tmp"].map((name) => join(root, name));
  for (const folder of [cwd, home, tmp]) mkdirSync(folder);
  const env = { PATH: process.env.PATH, HOME: home, TMPDIR: tmp, LANG: "C.UTF-8", ...NO_DEFAULTS, ...extraEnv };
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
    settings: (options = {}, warn = undefined) => loadSettings({ cwd, env, ...options }, warn),
    gitInit: () => sh("git init -q -b main && git config user.name Dev && git config user.email dev@example.invalid"),
  };
}

import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { ModelError, messageOf } from "../../core/errors.js";
import { info } from "../../core/event.js";
import type { ModelListener } from "../../core/model.js";
import { summarise } from "../../core/text.js";
import { findProgram } from "../../host/programs.js";
import type { Settings } from "../../settings/settings.js";

const ENGINE_VERSION = "3.21.1";
const PLATFORM = `${process.platform}-${process.arch}`;
const PREBUILT: Record<string, string> = {
  "linux-x64": "linux-x64",
  "linux-arm64": "linux-arm64",
  "darwin-x64": "mac-x64",
  "darwin-arm64": "mac-arm64-metal",
};
// The optional packages are the builds for every other platform and graphics card: 650 MB.
const NPM_FLAGS = ["--global=false", "--ignore-scripts", "--omit=optional", "--omit=peer", "--no-audit", "--no-fund"];

/** Installs the engine under the home folder unless it is there, and gives the path of its main module. */
export async function installEngine(settings: Settings, listener: ModelListener): Promise<string> {
  const folder = join(settings.home, "engines", `node-llama-cpp-${ENGINE_VERSION}-${PLATFORM}`);
  if (!existsSync(folder)) await install(folder, settings, listener);
  return join(folder, "node_modules/node-llama-cpp/dist/index.js");
}

/** The folder gets its name only when it is whole, so neither an interruption nor a second process can break it. */
async function install(folder: string, { env }: Settings, { signal, emit }: ModelListener): Promise<void> {
  const prebuilt = PREBUILT[PLATFORM];
  if (!prebuilt) throw new ModelError(`The local engine has no build for ${PLATFORM}. Use Ollama or a provider's key.`);
  const npm = findProgram("npm", env);
  if (!npm) throw new ModelError("The local engine is installed by npm, which is not on PATH. Install npm, or Ollama.");

  emit(info(`Installing the local engine, node-llama-cpp ${ENGINE_VERSION}, in ${folder}. This happens once.`));
  await mkdir(dirname(folder), { recursive: true });
  const draft = await mkdtemp(`${folder}.part-`);
  const dependencies = { "node-llama-cpp": ENGINE_VERSION, [`@node-llama-cpp/${prebuilt}`]: ENGINE_VERSION };
  try {
    await writeFile(join(draft, "package.json"), JSON.stringify({ private: true, dependencies }));
    const args = ["install", "--prefix", draft, "--loglevel=error", ...NPM_FLAGS];
    await promisify(execFile)(npm, args, { cwd: draft, env, signal, killSignal: "SIGKILL" });
    await rename(draft, folder);
  } catch (error) {
    signal.throwIfAborted();
    if (existsSync(folder)) return;
    const reason = summarise((error as { stderr?: string }).stderr || messageOf(error), 300);
    throw new ModelError(`npm could not install the local engine (${reason}). Check the network and run again.`);
  } finally {
    await rm(draft, { recursive: true, force: true, maxRetries: 3 });
  }
}

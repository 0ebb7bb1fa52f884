import { once } from "node:events";
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { info, ModelError, type ModelListener, messageOf, summarise } from "../../core/index.js";
import type { Settings } from "../../settings/settings.js";
import { type Program, startTethered } from "../processes/companion.js";
import { createPrograms } from "../processes/programs.js";

export const PLATFORM = `${process.platform}-${process.arch}`;
// Optional packages are the builds for every other platform and graphics card: 650 MB for the language model's engine.
const NPM_FLAGS = ["--global=false", "--ignore-scripts", "--omit=optional", "--omit=peer", "--no-audit", "--no-fund"];

/** An npm package that is too large to ship to everyone. */
export interface Engine {
  /** What messages call it, such as "the local engine". */
  title: string;
  name: string;
  version: string;
  /** More packages of the same version, such as its build for this platform. */
  companions?: string[];
  /** Folders of the package that are not worth keeping, such as its builds for other systems. */
  unneeded?: string[];
}

/** Installs an engine under the home folder unless it is there, and gives its package's folder. */
export async function installEngine(engine: Engine, settings: Settings, listener: ModelListener): Promise<string> {
  const folder = join(settings.home, "engines", `${engine.name}-${engine.version}-${PLATFORM}`);
  if (!existsSync(folder)) await install(engine, folder, settings, listener);
  return join(folder, "node_modules", engine.name);
}

/** The folder gets its name only when it is whole, so neither an interruption nor a second process can break it. */
async function install(engine: Engine, folder: string, settings: Settings, listener: ModelListener): Promise<void> {
  const { title, name, version, companions = [], unneeded = [] } = engine;
  const { signal, emit } = listener;
  const programs = createPrograms(settings);
  const npm = programs.find("npm");
  if (!npm)
    throw new ModelError(
      `Handloom installs ${title} with npm, which is not on PATH outside the workspace. Install npm.`,
    );

  emit(info(`Installing ${title}, ${name} ${version}, in ${folder}. This happens once.`));
  await mkdir(dirname(folder), { recursive: true });
  const draft = await mkdtemp(`${folder}.part-`);
  const dependencies = Object.fromEntries([name, ...companions].map((each) => [each, version]));
  try {
    await writeFile(join(draft, "package.json"), JSON.stringify({ private: true, dependencies }));
    const args = ["install", "--prefix", draft, "--loglevel=error", ...NPM_FLAGS];
    // npm finds node by name.
    await runNpm({ argv: [npm, ...args], env: { ...settings.env, PATH: programs.path() } }, draft, signal);
    for (const path of unneeded) await rm(join(draft, "node_modules", name, path), { recursive: true, force: true });
    await rename(draft, folder);
  } catch (error) {
    signal.throwIfAborted();
    if (existsSync(folder)) return;
    const reason = summarise(messageOf(error), 300);
    throw new ModelError(`npm could not install ${title} (${reason}). Check the network and run again.`);
  } finally {
    await rm(draft, { recursive: true, force: true, maxRetries: 3 });
  }
}

async function runNpm(program: Program, cwd: string, signal: AbortSignal): Promise<void> {
  const { child, end } = startTethered(program, cwd);
  child.stdin.destroy();
  child.stdout.resume();
  const complaint = text(child.stderr);
  const [code] = await once(child, "close", { signal }).finally(end);
  if (code !== 0) throw new Error((await complaint) || `exit code ${code}`);
}

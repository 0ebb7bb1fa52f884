import { readFileSync, realpathSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { codeOf, messageOf, UsageError } from "../core/errors.js";
import { PERMISSION_MODES } from "../core/permission.js";
import { findHomes } from "./home.js";
import { keepHarmless, type Layer, merge, withDefaults } from "./layers.js";
import type { Origin } from "./normalise.js";
import { environmentOverrides, flagOverrides, type Options } from "./overrides.js";
import { type FileSettings, PRESETS, SCHEMA } from "./schema.js";
import type { Settings } from "./settings.js";
import { isTrusted } from "./trust.js";

const MAX_FILE_BYTES = 1024 * 1024;

type AgentLayer = Partial<FileSettings["agent"]>;

type Place = Pick<Settings, "cwd" | "home" | "userHome">;

export interface SettingsFile {
  path: string;
  text: string;
}

/** Flags beat the environment, which beats the project's file, which beats the user's. */
export async function loadSettings(options: Options = {}): Promise<Settings> {
  const env = options.env ?? process.env;
  const { cwd, home, userHome } = locate(options);
  const agentName = options.agent ?? "default";
  const warnings: string[] = [];
  const warn = (text: string): void => void warnings.push(text);
  const forAgent = (layer: Layer): Layer => applyPreset(applyAgent(layer, agentName));

  const userFile = readSettingsFile(join(home, "config.toml"));
  let layers = userFile ? forAgent(await parseFile(userFile, { env, warn })) : {};

  const projectFile = findProjectFile({ cwd, home, userHome });
  if (projectFile && (options.trust || isTrusted(home, projectFile.path, projectFile.text))) {
    layers = merge(layers, forAgent(await parseFile(projectFile, { env, warn })));
  } else if (projectFile) {
    layers = merge(layers, await parseUntrusted(projectFile, layers, agentName, warn));
  }

  let overrides: Layer = {};
  for (const [name, raw] of [...environmentOverrides(env), ...flagOverrides(options)]) {
    const { checkLayer } = await import("./check.js");
    overrides = merge(overrides, applyPreset(checkLayer(raw, { name, warn })));
  }

  return {
    ...(withDefaults(SCHEMA, merge(layers, overrides)) as FileSettings),
    cwd,
    workspace: [cwd, ...(options.addDirs ?? []).map((dir) => realFolder(resolve(cwd, dir), "--add-dir"))],
    home,
    userHome,
    env,
    agentName,
    toolsPinned: agentOf(overrides).tools !== undefined,
    logging: options.debug ?? false,
    warnings,
  };
}

export function locate({ cwd = ".", env = process.env }: Options): Place {
  return { cwd: realFolder(resolve(cwd), "--cwd"), ...findHomes(env) };
}

function realFolder(path: string, flag: string): string {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory())
    throw new UsageError(`${flag}: ${path} is not a folder.`);
  return realpathSync(path);
}

/** The nearest `.handloom/config.toml` at or above the working folder that is not the user's own. */
export function findProjectFile(place: Place, folder = place.cwd): SettingsFile | undefined {
  const candidate = join(folder, ".handloom");
  const isUsers = candidate === place.home || folder === place.userHome;
  const file = isUsers ? undefined : readSettingsFile(join(candidate, "config.toml"));
  return file ?? (dirname(folder) === folder ? undefined : findProjectFile(place, dirname(folder)));
}

export function readSettingsFile(path: string): SettingsFile | undefined {
  try {
    const stats = statSync(path);
    if (!stats.isFile() || stats.size > MAX_FILE_BYTES) throw new Error("it must be a plain file of at most 1 MiB");
    return { path, text: new TextDecoder().decode(readFileSync(path)) };
  } catch (error) {
    if (codeOf(error) === "ENOENT" || codeOf(error) === "ENOTDIR") return undefined;
    throw new UsageError(`Cannot read ${path}: ${messageOf(error)}.`);
  }
}

export async function parseFile({ path, text }: SettingsFile, origin: Omit<Origin, "name">): Promise<Layer> {
  const [{ parseToml }, { checkLayer }] = await Promise.all([import("./toml.js"), import("./check.js")]);
  return checkLayer(parseToml(text, path), { name: path, ...origin });
}

async function parseUntrusted(
  file: SettingsFile,
  user: Layer,
  agentName: string,
  warn: Origin["warn"],
): Promise<Layer> {
  const ignored: string[] = [];
  // No `env`: expanding a variable into the system prompt would hand its value to the model.
  const layer = keepHarmless(SCHEMA, applyPreset(applyAgent(await parseFile(file, { warn }), agentName)), (key) =>
    ignored.push(key),
  );
  const agent = agentOf(layer);
  const allowed = PERMISSION_MODES.indexOf(agentOf(user).permission ?? "workspace-write");
  if (agent.permission && PERMISSION_MODES.indexOf(agent.permission) > allowed) {
    delete agent.permission;
    ignored.push("agent.permission");
  }
  if (ignored.length > 0) warn(`${file.path} is not trusted, so ${ignored.join(", ")} is ignored. Run: handloom trust`);
  return layer;
}

function agentOf(layer: Layer): AgentLayer {
  return layer.agent ?? {};
}

/** Folds `[agents.NAME]` into `[agent]` and `[identity]`. */
function applyAgent({ agents, ...layer }: Layer, name: string): Layer {
  const { identity = {}, ...agent } = (agents as Record<string, Layer> | undefined)?.[name] ?? {};
  return merge(layer, { agent, identity });
}

function applyPreset(layer: Layer): Layer {
  const { preset } = agentOf(layer);
  return preset ? merge({ agent: { tools: "lean", permission: PRESETS[preset] } }, layer) : layer;
}

import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { codeOf, messageOf, stricter, UsageError } from "../core/index.js";
import { keepHarmless, type Layer, merge, withDefaults } from "./layers.js";
import type { Origin } from "./normalise.js";
import { environmentOverrides, flagOverrides, type Options } from "./overrides.js";
import { type FileSettings, PRESETS } from "./schema.js";
import { findHomes, type Settings } from "./settings.js";
import { isTrusted } from "./trust.js";

const MAX_FILE_BYTES = 1024 * 1024;

type AgentLayer = Partial<FileSettings["agent"]>;

type Place = Pick<Settings, "cwd" | "home" | "userHome">;

export interface SettingsFile {
  path: string;
  text: string;
}

/** Flags beat the environment, which beats the project's file, which beats the user's. */
export async function readSettings(options: Options, origin: Pick<Origin, "schema" | "warn">): Promise<Settings> {
  const { schema } = origin;
  const env = { ...(options.env ?? process.env) };
  const { cwd, home, userHome } = locate(options);
  const agentName = options.agent ?? "default";
  const forAgent = (layer: Layer): Layer => applyPreset(applyAgent(layer, agentName));

  const userFile = readSettingsFile(join(home, "config.toml"));
  let layers = userFile ? forAgent(await parseFile(userFile, { ...origin, env })) : {};

  const modes = [agentOf(layers).permission];
  const projectFile = findProjectFile({ cwd, home, userHome });
  if (projectFile && (options.trust || isTrusted(home, projectFile.path, projectFile.text))) {
    layers = merge(layers, forAgent(await parseFile(projectFile, { ...origin, env })));
  } else if (projectFile) {
    layers = merge(layers, await parseUntrusted(projectFile, layers, agentName, origin));
  }

  modes.push(agentOf(layers).permission);

  const claudeFiles = [
    join(userHome, ".claude"),
    ...projectHomes({ cwd, home, userHome }).map((folder) => join(folder, "../.claude")),
  ]
    .filter((folder) => existsSync(folder))
    .flatMap((folder) =>
      ["settings.json", "settings.local.json"].flatMap((name) => readSettingsFile(join(folder, name)) ?? []),
    );
  for (const file of claudeFiles)
    layers = merge(layers, { rules: (await import("./claude-rules.js")).denyRulesOf(file) });

  let overrides: Layer = {};
  for (const [name, raw] of [...environmentOverrides(env), ...flagOverrides(options)]) {
    const { checkLayer } = await import("./check.js");
    overrides = merge(overrides, applyPreset(checkLayer(raw, { ...origin, name })));
    modes.push(agentOf(overrides).permission);
  }

  return frozen({
    ...(withDefaults(schema, merge(layers, overrides)) as Settings),
    cwd,
    workspace: [cwd, ...(options.addDirs ?? []).map((dir) => realFolder(resolve(cwd, dir), "--add-dir"))],
    origins: [],
    home,
    userHome,
    env,
    agentName,
    toolsPinned: agentOf(overrides).tools !== undefined,
    workMode: modes.findLast((mode) => mode && mode !== "plan") ?? "workspace-write",
    logging: options.debug ?? false,
  });
}

export function frozen<Value>(value: Value): Value {
  if (typeof value === "object" && value !== null)
    for (const inner of Object.values(Object.freeze(value))) frozen(inner);
  return value;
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
export function findProjectFile(place: Place): SettingsFile | undefined {
  for (const folder of projectHomes(place)) {
    const file = readSettingsFile(join(folder, "config.toml"));
    if (file) return file;
  }
  return undefined;
}

/** Where a project's `.handloom` can be, the nearest first. */
export function projectHomes(place: Place, folder = place.cwd): string[] {
  const candidate = join(folder, ".handloom");
  const own = candidate === place.home || folder === place.userHome ? [] : [candidate];
  return dirname(folder) === folder ? own : [...own, ...projectHomes(place, dirname(folder))];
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
  const [{ parseToml }, { checkLayer }] = await Promise.all([import("./check.js"), import("./check.js")]);
  return checkLayer(parseToml(text, path), { name: path, ...origin });
}

async function parseUntrusted(
  file: SettingsFile,
  user: Layer,
  agentName: string,
  { schema, warn }: Pick<Origin, "schema" | "warn">,
): Promise<Layer> {
  const ignored: string[] = [];
  // No `env`: expanding a variable into the system prompt would hand its value to the model.
  const layer = keepHarmless(
    schema,
    applyPreset(applyAgent(await parseFile(file, { schema, warn }), agentName)),
    (key) => ignored.push(key),
  );
  const agent = agentOf(layer);
  const [own, wanted] = [agentOf(user).permission ?? "workspace-write", agent.permission];
  // Plan mode changes less than `ask`, but runs commands unasked.
  if (wanted && (stricter(wanted, own) !== wanted || (wanted === "plan" && own === "ask"))) {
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

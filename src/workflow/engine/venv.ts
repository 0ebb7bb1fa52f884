// Virtual environments for declared packages. They are kept in the temp folder, where a sandboxed pip can write.

import { createHash } from "node:crypto";
import { existsSync, lstatSync, mkdirSync, mkdtempSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { info, ToolError } from "../../core/index.js";
import { tempFolderOf } from "../../settings/settings.js";
import { commandLine, mustRun } from "../code/command.js";
import type { Scope } from "../definitions.js";
import { addedEnv } from "./scope.js";

const works = new Map<string, boolean>();
const building = new Map<string, Promise<void>>();

/** The environment's Python, else the version asked for if that is installed, else `python3`. */
export async function pythonOf({ run: { workflow, services }, venv, call }: Scope): Promise<string> {
  if (venv) return join(venv, "bin", "python");
  const version = workflow?.settings.agentSettings?.pythonVersion?.match(/^\d+\.\d+/)?.[0];
  const path = version && services.host.programs.find(`python${version}`);
  if (!path) return "python3";
  // Version managers leave programs on PATH that only say that the version is not selected.
  if (!works.has(path)) {
    const { code } = await services.host.shell.capture({ argv: [path, "--version"] }, { signal: call.signal });
    call.signal.throwIfAborted();
    works.set(path, code === 0);
  }
  return works.get(path) ? `python${version}` : "python3";
}

/** The scope with an environment that has the workflow's packages and the component's, if they declare any. */
export async function withPackages(scope: Scope): Promise<Scope> {
  const { workflow } = scope.run;
  const packages = [
    ...(workflow?.settings.agentSettings?.pythonPackages ?? []),
    ...(scope.component?.definition.setup?.pythonPackages ?? []),
  ];
  const file = await requirementsOf(scope);
  if (packages.length === 0 && !file) return scope;

  const base = { ...scope, venv: undefined };
  const identity = JSON.stringify([
    await pythonOf(base),
    packages.toSorted(),
    file && String(await scope.run.services.host.files.readBytes(file, scope.call)),
  ]);
  const venv = join(privateFolder(scope), createHash("sha256").update(identity).digest("hex").slice(0, 16));
  if (!existsSync(join(venv, "bin", "python"))) {
    const wanted = [...(file ? ["--requirement", file] : []), "--", ...packages];
    const built = building.get(venv) ?? build(venv, wanted, base).finally(() => building.delete(venv));
    building.set(venv, built);
    await built;
  }
  return { ...scope, venv };
}

async function requirementsOf({ run: { workflow, services }, call }: Scope): Promise<string | undefined> {
  const name = workflow?.settings.agentSettings?.requirementsFile;
  if (!name) return undefined;
  const places = [dirname(workflow.file), services.host.settings.cwd].map((folder) => resolve(folder, name));
  const path = places.find((place) => existsSync(place));
  if (!path) throw new ToolError(`The requirementsFile ${name} does not exist. Put it beside ${workflow.file}.`);
  return services.host.files.locate(path, call);
}

/** Other users share the temp folder, and must not be able to plant a Python in it. */
function privateFolder({ run: { services } }: Scope): string {
  const uid = process.getuid?.();
  const folder = join(services.host.paths.resolve(tempFolderOf(services.env)), `handloom-python-${uid}`);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const stats = lstatSync(folder);
  if (stats.isDirectory() && stats.uid === uid && (stats.mode & 0o077) === 0) return folder;
  throw new ToolError(`${folder} is not a private folder of yours. Remove it, or set TMPDIR to another place.`);
}

/** An environment cannot be moved, so a link to it appears once it is complete. */
async function build(venv: string, wanted: string[], scope: Scope): Promise<void> {
  scope.call.emit(info("Installing the workflow's Python packages."));
  const folder = mkdtempSync(`${venv}-`);
  const run = (title: string, argv: string[]): Promise<unknown> =>
    mustRun(title, { text: commandLine(argv), env: addedEnv(scope) }, scope);
  try {
    // With -I, no file in the working folder can stand in for venv or pip.
    await run("Making a Python environment", [await pythonOf(scope), "-I", "-m", "venv", folder]);
    const pip = [join(folder, "bin", "python"), "-I", "-m", "pip", "--disable-pip-version-check", "--no-input"];
    await run("pip", [...pip, "install", ...wanted]);
    symlinkSync(folder, `${folder}.link`);
    renameSync(`${folder}.link`, venv);
  } catch (error) {
    rmSync(folder, { recursive: true, force: true });
    throw error;
  }
}

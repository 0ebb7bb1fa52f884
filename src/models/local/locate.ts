import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { type ModelListener, UsageError } from "../../core/index.js";
import { download } from "../../host/downloads/download.js";
import { modelFolder } from "../../host/downloads/draft.js";
import { listFiles } from "../../host/downloads/hub.js";
import type { Settings } from "../../settings/settings.js";

export type FileKind = "gguf" | "llamafile";

const FILE_NAMES = { gguf: /\.gguf$/i, llamafile: /\.llamafile(?!.*\.part$)/i };
const HUB_NAME = /^(?:hf\.co\/)?(\w[\w.-]*\/\w[\w.-]*)(?::(.+))?$/;
const USUAL_QUANTS = ["Q4_K_M", "Q8_0"];
const SHARD = /-\d{5}(?=-of-\d{5}\.gguf$)/i;

/** The file that a path or an `owner/repo[:quant or file]` names. The hub is asked only for what is not on disk. */
export async function locateModelFile(
  kind: FileKind,
  name: string,
  settings: Settings,
  listener: ModelListener,
): Promise<string> {
  const path = resolve(
    settings.cwd,
    name.replace(/^~(?=\/)/, () => settings.userHome),
  );
  if (statSync(path, { throwIfNoEntry: false })?.isFile()) {
    if (FILE_NAMES[kind].test(basename(path))) return path;
    throw new UsageError(`${path} is not named as a .${kind} file. Rename it, or choose another backend.`);
  }
  const [, repo, wanted] = HUB_NAME.exec(name) ?? [];
  if (!repo || FILE_NAMES[kind].test(repo)) {
    throw new UsageError(`There is no file ${path}. Name a .${kind} file, or owner/repo[:quant] on Hugging Face.`);
  }

  const folder = modelFolder(repo, settings);
  const kept = existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: "utf8" }) : [];
  const ready = pick(modelsAmong(kept, kind), wanted);
  if (ready) return join(folder, ready);

  const files = await listFiles(repo, { env: settings.env, signal: listener.signal });
  const paths = files.map((file) => file.path);
  const offered = modelsAmong(paths, kind);
  const chosen = pick(offered, wanted);
  if (!chosen) {
    const next = offered.length > 0 ? `Choose one of ${offered.join(", ")}` : "Name another repository";
    throw new UsageError(`${repo} has no .${kind} file${wanted ? ` that matches "${wanted}"` : ""}. ${next}.`);
  }
  // The first part of a split model comes last, so that its presence means that all are there.
  const parts = files.filter((file) => file.path.replace(SHARD, "-00001") === chosen);
  for (const part of parts.toSorted((a, b) => b.path.localeCompare(a.path))) await download(part, settings, listener);
  return join(folder, chosen);
}

/** Leaves out vision projectors, and the later parts of a split model, which the engine finds by itself. */
function modelsAmong(paths: string[], kind: FileKind): string[] {
  return paths
    .filter((path) => FILE_NAMES[kind].test(basename(path)) && !/mmproj/i.test(path))
    .filter((path) => path.replace(SHARD, "-00001") === path)
    .sort();
}

function pick(paths: string[], wanted?: string): string | undefined {
  const matching = (word: string): string | undefined => paths.find((path) => isNamedBy(path, word));
  return wanted ? matching(wanted) : (USUAL_QUANTS.map(matching).find(Boolean) ?? paths[0]);
}

/** Whole words only: Q6_K does not name Q6_K_L, nor F16 BF16. */
function isNamedBy(path: string, wanted: string): boolean {
  const words = (text: string): string => `/${text.toLowerCase().replace(/[-.]/g, "/")}/`;
  return words(path).includes(words(wanted));
}

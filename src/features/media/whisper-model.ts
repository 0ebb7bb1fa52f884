import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Call, type ModelListener, messageOf, ToolError } from "../../core/index.js";
import { download } from "../../host/downloads/download.js";
import { modelFolder } from "../../host/downloads/draft.js";
import { listFiles } from "../../host/downloads/hub.js";
import { notFound, readRegular } from "../../host/files/regular.js";
import type { Host } from "../../host/host.js";
import type { Settings } from "../../settings/settings.js";
import type { Transcription } from "./transcript.js";

/** Where whisper.cpp's makers publish their models. */
const REPO = "ggerganov/whisper.cpp";
const DEFAULT_MODEL = "base";
const NAME = /^(tiny|base|small|medium|large-v\d)[\w.-]*$/;
/** "ggml" as a little-endian number. */
const MAGIC = "lmgg";

/** The path of a job's model, which is fetched on first use. */
export async function locateModel({ model, modelPath }: Transcription, host: Host, call: Call): Promise<string> {
  if (modelPath) return checked(host.paths.resolve(modelPath), host);
  const file = `ggml-${nameOf(model)}.bin`;
  const path = join(modelFolder(REPO, host.settings), file);
  if (existsSync(path)) return path;

  const emit: ModelListener["emit"] = (event) => {
    // A long download is no stall.
    call.progress({});
    call.emit(event);
  };
  return fetchModel(file, host.settings, { signal: call.signal, emit }).catch((error) => {
    call.signal.throwIfAborted();
    throw new ToolError(`${messageOf(error)} With no hub, set [transcribe] model_path to a ggml model of your own.`);
  });
}

/** The hosted services' spellings are taken too. */
function nameOf(model = ""): string {
  const name = model.toLowerCase().replace(/^(whisper|ggml)-|\.bin$/g, "");
  if (name === "" || name === "1") return DEFAULT_MODEL;
  if (NAME.test(name)) return name;
  throw new ToolError(
    `whisper.cpp has no model ${model}. Use tiny, base, small, medium or large-v3-turbo, or modelPath.`,
  );
}

function checked(path: string, { paths }: Host): string {
  const name = paths.show(path);
  const source = readRegular(path, name, 0);
  if (!source) throw notFound(path, name);
  if (source.start.toString("latin1", 0, MAGIC.length) === MAGIC) return path;
  throw new ToolError(`${name} is not a whisper.cpp model. Give a file such as ggml-base.bin.`);
}

async function fetchModel(path: string, settings: Settings, listener: ModelListener): Promise<string> {
  const files = await listFiles(REPO, { env: settings.env, signal: listener.signal });
  const file = files.find((each) => each.path === path);
  if (!file) throw new ToolError(`${REPO} has no ${path}. Check the model's name.`);
  return download(file, settings, listener);
}

import { randomBytes } from "node:crypto";
import { chmod, stat } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { formatDuration, info, ModelError, type ModelListener, summarise } from "../../core/index.js";
import { sendHttp } from "../../host/net/http.js";
import { freePort } from "../../host/net/ports.js";
import { keepLastWords, startTethered } from "../../host/processes/companion.js";
import { createPrograms } from "../../host/processes/programs.js";
import type { Settings } from "../../settings/settings.js";

const START_LIMIT_MS = 600_000;

interface RunningServer {
  baseUrl: string;
  apiKey: string;
  stop(): Promise<void>;
}

/** Starts a llamafile on a free loopback port, and waits until its model is loaded. */
export async function startLlamafile(
  path: string,
  contextTokens: number,
  settings: Settings,
  { signal, emit }: ModelListener,
): Promise<RunningServer> {
  const { mode } = await stat(path);
  if (!(mode & 0o100)) await chmod(path, mode | 0o100);
  const port = await freePort();
  const origin = `http://127.0.0.1:${port}`;
  const apiKey = randomBytes(24).toString("hex");
  const flags = ["--server", "--jinja", "--host", "127.0.0.1", "--port", `${port}`, "--ctx-size", `${contextTokens}`];

  emit(info(`Starting ${path}.`));
  const { child, ended, end } = startTethered({
    // On many systems a llamafile starts only through a shell.
    argv: ["/bin/sh", "-c", '"$@" </dev/null >/dev/null', "sh", path, ...flags],
    // The key is not a flag, which every user of the machine could read.
    env: { ...settings.env, PATH: createPrograms(settings).path(), LLAMA_API_KEY: apiKey },
  });
  const lastWords = keepLastWords(child.stderr);

  const deadline = Date.now() + START_LIMIT_MS;
  while (!(await isReady(origin, signal))) {
    if (ended.aborted || signal.aborted || Date.now() > deadline) {
      const fault = ended.aborted ? "ended before it served" : `did not serve within ${formatDuration(START_LIMIT_MS)}`;
      await end();
      signal.throwIfAborted();
      const log = summarise(lastWords(3).join(" "), 300);
      throw new ModelError(`${path} ${fault} (${log}). It must be made with llamafile 0.10 or later.`);
    }
    await sleep(100);
  }
  return { baseUrl: `${origin}/v1`, apiKey, stop: end };
}

async function isReady(origin: string, signal: AbortSignal): Promise<boolean> {
  const response = await sendHttp(`${origin}/health`, { env: {}, signal, firstByteMs: 5000 }).catch(() => undefined);
  return response?.destroy().statusCode === 200;
}

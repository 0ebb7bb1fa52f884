import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { chmod, stat } from "node:fs/promises";
import { type AddressInfo, createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { ModelError } from "../../core/errors.js";
import { info } from "../../core/event.js";
import type { ModelListener } from "../../core/model.js";
import { formatDuration, summarise } from "../../core/text.js";
import { sendHttp } from "../../host/net/http.js";
import type { Settings } from "../../settings/settings.js";

const START_LIMIT_MS = 600_000;

// A llamafile starts only through a shell on many systems. The shell also waits for its input to close, which
// happens however this process ends, even by `kill -9`, and then takes the server with it.
const SUPERVISOR = 'exec 3<&0; (read -r _ <&3; kill -9 0) >/dev/null 2>&1 & "$@" </dev/null; kill -9 0';

interface RunningServer {
  baseUrl: string;
  apiKey: string;
  stop(): Promise<void>;
}

/** Starts a llamafile on a free loopback port, and waits until its model is loaded. */
export async function startLlamafile(
  path: string,
  contextTokens: number,
  { env }: Settings,
  { signal, emit }: ModelListener,
): Promise<RunningServer> {
  const { mode } = await stat(path);
  if (!(mode & 0o100)) await chmod(path, mode | 0o100);
  const port = await freePort();
  const origin = `http://127.0.0.1:${port}`;
  const apiKey = randomBytes(24).toString("hex");
  const flags = ["--server", "--jinja", "--host", "127.0.0.1", "--port", `${port}`, "--ctx-size", `${contextTokens}`];

  emit(info(`Starting ${path}.`));
  const child = spawn("/bin/sh", ["-c", SUPERVISOR, "sh", path, ...flags], {
    // Not a flag, which every user of the machine could read.
    env: { ...env, LLAMA_API_KEY: apiKey },
    detached: true,
    stdio: ["pipe", "ignore", "pipe"],
  });
  let log = "";
  child.stderr.setEncoding("utf8").on("data", (text) => {
    log = (log + text).slice(-300);
  });
  let hasEnded = false;
  const ended = once(child, "close").finally(() => {
    hasEnded = true;
  });
  async function stop(): Promise<void> {
    child.stdin.destroy();
    await ended;
  }

  const deadline = Date.now() + START_LIMIT_MS;
  while (!(await isReady(origin, signal))) {
    if (hasEnded || signal.aborted || Date.now() > deadline) {
      const fault = hasEnded ? "ended before it served" : `did not serve within ${formatDuration(START_LIMIT_MS)}`;
      await stop();
      signal.throwIfAborted();
      throw new ModelError(`${path} ${fault} (${summarise(log, 300)}). It must be made with llamafile 0.10 or later.`);
    }
    await sleep(100);
  }
  return { baseUrl: `${origin}/v1`, apiKey, stop };
}

export async function freePort(): Promise<number> {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

async function isReady(origin: string, signal: AbortSignal): Promise<boolean> {
  const response = await sendHttp(`${origin}/health`, { env: {}, signal, firstByteMs: 5000 }).catch(() => undefined);
  return response?.destroy().statusCode === 200;
}

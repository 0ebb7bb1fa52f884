// The hosts that the user's package managers fetch from. Each manager is asked, so mirrors count, and no list is kept here.

import { execFile } from "node:child_process";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { isDeepStrictEqual } from "node:util";
import type { Settings } from "../../settings/settings.js";
import { realPath } from "../files/paths.js";
import { createPrograms } from "../processes/programs.js";
import { arrange } from "../shell/sandbox/areas.js";
import { writableFolders } from "../shell/sandbox/places.js";
import { findSandbox } from "../shell/sandbox/sandbox.js";
import { type HostPort, hostPortOf } from "./hosts.js";
import { sendHttp } from "./http.js";

const TIMEOUT_MS = 15_000;
const PIP = `
from pip._internal.commands import create_command
from pip._internal.models.index import PyPI
options = create_command("install").parse_args([])[0]
urls = [options.index_url, *options.extra_index_urls, *options.find_links]
print(*urls, *["https://" + PyPI.file_storage_domain for url in urls if "//" + PyPI.netloc + "/" in url])`;
const ANY_URL = /\b(https?:\/\/[^\s"'`,|<>()]+)/g;

/** How each manager is asked, and where its answer names a registry. Some say so only when a download fails. */
const QUESTIONS: [argv: string[], where?: RegExp][] = [
  [["npm", "config", "list", "--json"], /"(?:@[^"]+:)?registry": "([^"]+)"/g],
  [["pnpm", "config", "get", "registry"], /^(http\S+)$/gm],
  [["yarn", "config", "get", "registry"], /^(http\S+)$/gm],
  [["python3", "-I", "-c", PIP], /(?:^| )(http\S+)/gm],
  [["uv", "pip", "install", "--dry-run", "--no-cache", "--target=.", "absent"], /`(http[^`]+)`/g],
  [["go", "env", "GOPROXY", "GOSUMDB"], /(https?:\/\/[^\s,|]+|(?<=\n)[\w-]+(?:\.[\w-]+)+)/g],
  [["cargo", "fetch"], /(https?:\/\/[^\s`]+\/config\.json)/g],
  [["mvn", "--offline", "--batch-mode", "absent:absent:1:absent"], /access \S+ \((http[^)]+)\)/g],
  [["gem", "sources"], /^(http\S+)$/gm],
  [["composer", "config", "--global", "repositories"], /"url":"(http[^"]+)"/g],
  [["conda", "config", "--show", "channel_alias", "channels", "default_channels"]],
  [["dotnet", "nuget", "list", "source", "--format", "short"], /^E\w* (http\S+)/gm],
];
const QUICK_TO_FAIL = {
  CARGO_NET_RETRY: "0",
  UV_HTTP_RETRIES: "0",
  GOTOOLCHAIN: "local",
  COREPACK_ENABLE_NETWORK: "0",
};
const MANIFEST = '[package]\nname = "a"\nversion = "0.0.0"\n[lib]\npath = "a.rs"\n[dependencies]\nabsent = "1"\n';

export function createRegistries(settings: Settings): { has(target: HostPort): Promise<boolean> } {
  const answers = askManagers(settings);
  const used = new Set<string>();
  const downloads = new Map<string, Promise<URL[]>>();
  const isAt = (url: URL, target: HostPort): boolean => isDeepStrictEqual(hostPortOf(url), target);

  /** A Cargo index names another host for the crates themselves. It is asked only once that can matter. */
  async function downloadHosts(index: URL, { host }: HostPort): Promise<URL[]> {
    const site = index.hostname.replace(/^[^.]*/, "");
    if (!index.pathname.endsWith("/config.json") || !(used.has(index.href) || (site && host.endsWith(site)))) return [];
    if (!downloads.has(index.href))
      downloads.set(
        index.href,
        readIndex(index, settings).catch(() => []),
      );
    return downloads.get(index.href) ?? [];
  }

  async function claim(answer: Promise<URL[]>, target: HostPort): Promise<true> {
    for (const url of await answer) {
      if (isAt(url, target)) used.add(url.href);
      if (isAt(url, target) || (await downloadHosts(url, target)).some((each) => isAt(each, target))) return true;
    }
    throw new Error("not this manager's");
  }

  return {
    has: async (target) => Promise.any((await answers).map((answer) => claim(answer, target))).catch(() => false),
  };
}

async function readIndex(index: URL, { env }: Settings): Promise<URL[]> {
  const { dl } = (await json(await sendHttp(index, { env, firstByteMs: TIMEOUT_MS }))) as { dl?: string };
  return dl && URL.canParse(dl) ? [new URL(dl)] : [];
}

/** They run with no network, and with all that a model can write hidden, so that no file of its making is read. */
async function askManagers(settings: Settings): Promise<Promise<URL[]>[]> {
  const programs = createPrograms(settings);
  const { wrap } = await findSandbox(programs.findBasic, false);
  if (!wrap) return [];
  const cwd = realPath(join(settings.home, "cache/managers"));
  mkdirSync(cwd, { recursive: true, mode: 0o700 });
  if (!existsSync(join(cwd, "Cargo.toml"))) writeFileSync(join(cwd, "Cargo.toml"), MANIFEST);
  const hidden = [...writableFolders(settings), ...settings.origins].filter((path) => existsSync(path));
  const areas = arrange({ writable: [cwd], guarded: [], shown: [], hidden });
  const own = {
    PATH: programs.path(),
    TMPDIR: cwd,
    XDG_CACHE_HOME: cwd,
    npm_config_cache: cwd,
    MAVEN_OPTS: `-Dmaven.repo.local=${cwd}`,
  };
  const env = { ...settings.env, ...QUICK_TO_FAIL, ...own };

  return QUESTIONS.map(async ([[name = "", ...args], where = ANY_URL]) => {
    const path = programs.find(name);
    if (!path) return [];
    const {
      argv: [program = "", ...rest],
      env: outside,
    } = wrap({ argv: [path, ...args], env }, { cwd, areas, network: false, diesWithParent: true });
    const output = await new Promise<string>((resolve) => {
      const options = { cwd, env: outside, timeout: TIMEOUT_MS };
      execFile(program, rest, options, (_, stdout, stderr) => resolve(`${stdout}\n${stderr}`)).stdin?.end();
    });
    const found = [...output.replaceAll("\\/", "/").matchAll(where)].map(([, url = ""]) =>
      url.includes("://") ? url : `https://${url}`,
    );
    return found.filter((url) => URL.canParse(url)).map((url) => new URL(url));
  });
}

import type { IncomingMessage } from "node:http";
import { json } from "node:stream/consumers";
import { ModelError, messageOf } from "../../core/index.js";
import { sendHttp } from "../../host/net/http.js";
import type { Environment } from "../../settings/settings.js";

const SILENCE_MS = 300_000;
const MAX_REDIRECTS = 5;
const REFUSALS = [401, 403, 404, 451];

export interface HubFile {
  repo: string;
  path: string;
  size: number;
  /** The sha256 of a large file, or git's object id of a small one. */
  hash: string;
  isLarge: boolean;
}

interface TreeEntry {
  type: string;
  path: string;
  size: number;
  oid: string;
  lfs?: { oid: string };
}

export interface HubAccess {
  env: Environment;
  signal: AbortSignal;
}

/** The hub answered, and will not give this repository. Another may still be had. */
export class HubRefusal extends ModelError {
  constructor(
    repo: string,
    readonly status: number,
  ) {
    super(`Hugging Face refused ${repo} (HTTP ${status}). Check the name, and set HF_TOKEN if the model is gated.`);
  }
}

export async function listFiles(repo: string, access: HubAccess): Promise<HubFile[]> {
  const response = await askHub(repo, `api/models/${repo}/tree/main?recursive=true`, access);
  const entries = await json(response).catch(() => access.signal.throwIfAborted());
  if (!Array.isArray(entries)) throw new ModelError(`The hub sent no list of files for ${repo}. Check HF_ENDPOINT.`);
  return (entries as TreeEntry[])
    .filter(({ type, path }) => type === "file" && !path.split("/").includes(".."))
    .map(({ path, size, oid, lfs }) => ({ repo, path, size, hash: lfs?.oid ?? oid, isLarge: Boolean(lfs) }));
}

/** A file's bytes from `start` on. A server that knows no ranges sends them all, with status 200. */
export function readHubFile({ repo, path }: HubFile, start: number, access: HubAccess): Promise<IncomingMessage> {
  const route = `${repo}/resolve/main/${path.split("/").map(encodeURIComponent).join("/")}`;
  return askHub(repo, route, access, start > 0 ? { range: `bytes=${start}-` } : {});
}

async function askHub(
  repo: string,
  route: string,
  access: HubAccess,
  headers: Record<string, string> = {},
): Promise<IncomingMessage> {
  const endpoint = (access.env.HF_ENDPOINT || "https://huggingface.co").replace(/\/+$/, "");
  const response = await follow(`${endpoint}/${route}`, access, headers).catch((error) => {
    access.signal.throwIfAborted();
    throw new ModelError(
      `Could not reach ${endpoint} for ${repo}: ${messageOf(error)}. Check the network and HF_ENDPOINT.`,
    );
  });
  const { statusCode = 0 } = response;
  if (statusCode === 200 || statusCode === 206) return response;
  response.destroy();
  if (REFUSALS.includes(statusCode)) throw new HubRefusal(repo, statusCode);
  throw new ModelError(`${endpoint} answered HTTP ${statusCode} for ${repo}. Try again later.`);
}

async function follow(
  address: string,
  { env, signal }: HubAccess,
  headers: Record<string, string>,
): Promise<IncomingMessage> {
  let url = new URL(address);
  const hub = url.origin;
  for (let hop = 0; hop <= MAX_REDIRECTS; hop++) {
    // Large files come from a storage host, which must never see the token.
    const token = env.HF_TOKEN && url.origin === hub ? { authorization: `Bearer ${env.HF_TOKEN.trim()}` } : undefined;
    const limits = { firstByteMs: SILENCE_MS, idleMs: SILENCE_MS };
    const response = await sendHttp(url, { env, signal, ...limits, headers: { ...headers, ...token } });
    if (!response.headers.location) return response;
    response.destroy();
    url = new URL(response.headers.location, url);
  }
  throw new Error(`more than ${MAX_REDIRECTS} redirects`);
}

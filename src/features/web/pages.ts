import { LRUCache } from "lru-cache";
import { messageOf, ToolError } from "../../core/errors.js";
import { formatBytes } from "../../core/text.js";
import type { Call } from "../../core/tool.js";
import type { Host } from "../../host/host.js";
import { guard } from "../../host/net/guard.js";
import { proxyFor } from "../../host/net/proxy.js";
import { NetworkError, request, type WebResponse } from "../../host/net/request.js";
import { clientFor } from "../../host/net/service.js";
import type { Settings } from "../../settings/settings.js";
import { documentText } from "./attachment.js";
import { bodyText, isHtml, isText, typeOf } from "./content.js";
import { markdownOf } from "./html.js";
import { createRobotsCheck } from "./robots.js";

const CACHE_CHARACTERS = 16_000_000;
/** With less text than this, a page is taken to be a shell that scripts would fill. */
const SHELL_CHARACTERS = 100;
const ACCEPT = "text/markdown, text/html;q=0.9, */*;q=0.8";

interface Download {
  text: string;
  isShell: boolean;
}

/** Gives the whole text at a URL, redacted. It is kept, so that all of its pages come from one download. */
export type PageReader = (url: string, call: Call) => Promise<string>;

export function createPageReader(host: Host): PageReader {
  const { settings, secrets } = host;
  const { timeout, respect_robots_txt, jina } = settings.web.fetch;
  const texts = new LRUCache<string, string>({ maxSize: CACHE_CHARACTERS });
  const loading = new Map<string, Promise<string>>();
  const checkRobots = createRobotsCheck(settings);

  async function download(url: string, call: Call): Promise<Download> {
    const check = respect_robots_txt ? (each: URL) => checkRobots(each, call) : undefined;
    const response = await request({ url, headers: { accept: ACCEPT }, timeoutMs: timeout, check }, settings, call);
    if (response.status >= 300) throw new NetworkError(`${response.url.href} answered ${response.statusLine}.`);
    const text = await textOf(response, host, call);
    const cut = response.isCut ? `\n\n[The download was cut at ${formatBytes(response.body.length)}.]` : "";
    return { text: text + cut, isShell: isHtml(response) && text.length < SHELL_CHARACTERS };
  }

  async function downloadOrAskJina(url: string, call: Call): Promise<string> {
    const mayAsk = async (): Promise<boolean> => jina.enabled && jinaMaySee(new URL(url), settings);
    const askJina = (): Promise<string> => readWithJina(new URL(url), settings, call);
    try {
      const { text, isShell } = await download(url, call);
      return isShell && (await mayAsk()) ? await askJina().catch(() => text) : text;
    } catch (error) {
      // Any other error is a refusal of ours, which Jina must not undo.
      if (!(error instanceof NetworkError && (await mayAsk()))) throw error;
      return askJina().catch((second) => {
        throw new ToolError(`${error.message} ${messageOf(second)}`);
      });
    }
  }

  async function load(url: string, call: Call): Promise<string> {
    // A secret that the end of a page had cut in two would no longer be recognised.
    const text = secrets.redact(await downloadOrAskJina(url, call));
    call.signal.throwIfAborted();
    if (text.trim()) texts.set(url, text, { size: Math.min(text.length, CACHE_CHARACTERS) });
    return text;
  }

  return async (url, call) => {
    // Calls of one round run together, and may ask for several pages of one URL.
    const text = texts.get(url) ?? loading.get(url);
    if (text) return text;
    const loaded = load(url, call).finally(() => loading.delete(url));
    loading.set(url, loaded);
    return loaded;
  };
}

/** Each type that can be read has its line here. */
async function textOf(response: WebResponse, host: Host, call: Call): Promise<string> {
  const document = await documentText(response, host, call.signal);
  if (document !== undefined) return document;
  if (isHtml(response)) return markdownOf({ html: bodyText(response), url: response.url.href }, host, call.signal);
  if (isText(response)) return bodyText(response);
  throw new ToolError(`${response.url.href} is ${typeOf(response)}, which is not text. Download it with the shell.`);
}

const READER = { name: "jina_reader", title: "Jina Reader", baseUrl: "https://r.jina.ai", keys: ["JINA_API_KEY"] };

/** Jina's own servers learn of no password, and of no private host even if the user has opened it. */
async function jinaMaySee(url: URL, { env, services }: Settings): Promise<boolean> {
  if (url.username || url.password) return false;
  if (services[READER.name]?.base_url) return true;
  return guard(url, Boolean(proxyFor(url, env))).then(
    () => true,
    () => false,
  );
}

/** A page as Markdown, rendered in Jina's browser. */
async function readWithJina(url: URL, settings: Settings, call: Call): Promise<string> {
  const client = clientFor(READER, settings, { timeoutMs: settings.web.fetch.timeout });
  type Reply = { data?: { title?: string; content?: string } };
  const { data } = await client.json<Reply>({ path: "/", data: { url: url.href } }, call);
  if (!data?.content) throw client.failure("it found no text");
  return data.title ? `# ${data.title}\n\n${data.content}` : data.content;
}

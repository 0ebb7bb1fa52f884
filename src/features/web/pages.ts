import { LRUCache } from "lru-cache";
import robotsParser from "robots-parser";
import { type Call, formatBytes, HOUR, messageOf, ToolError } from "../../core/index.js";
import type { Host } from "../../host/host.js";
import { guardOpened } from "../../host/net/guard.js";
import { proxyFor } from "../../host/net/proxy.js";
import { NetworkError, request, type WebResponse } from "../../host/net/request.js";
import { clientFor } from "../../host/net/service.js";
import type { Settings } from "../../settings/settings.js";
import { documentText } from "./attachment.js";
import { bodyText, isHtml, isText, typeOf } from "./content.js";
import { markdownOf } from "./html.js";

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
    // It stands at both ends, since few readers get as far as the last page.
    const cut = response.isCut && `[The download was cut at ${formatBytes(response.body.length)}.]`;
    return {
      text: cut ? `${cut}\n\n${text}\n\n${cut}` : text,
      isShell: isHtml(response) && text.length < SHELL_CHARACTERS,
    };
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
  return guardOpened(url, Boolean(proxyFor(url, env))).then(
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

/** What RFC 9309 asks a crawler to read at least. */
const MAX_BYTES = 500 * 1024;

/** The package's types describe an ES module, but it is CommonJS. */
const parseRules = robotsParser as unknown as typeof robotsParser.default;

/** Refuses a URL that its site's robots.txt closes to our user agent. */
function createRobotsCheck(settings: Settings): (url: URL, call: Call) => Promise<void> {
  const { timeout, user_agent = "handloom" } = settings.web.fetch;
  const known = new LRUCache<string, string>({ maxSize: 4 * MAX_BYTES, ttl: HOUR });

  async function download(url: string, call: Call): Promise<string> {
    // By the RFC, a missing file allows everything and an unreachable one nothing.
    const unread = (cause: string): ToolError =>
      new ToolError(`${url} could not be read, so nothing was fetched: ${cause}`);
    const response = await request(
      { url, isImplied: true, timeoutMs: timeout, maxBytes: MAX_BYTES },
      settings,
      call,
    ).catch((error) => {
      throw error instanceof NetworkError ? unread(error.message) : error;
    });
    if (response.status >= 500) throw unread(`${response.statusLine}.`);
    const rules = response.status < 300 ? response.body.toString() : "";
    known.set(url, rules, { size: url.length + rules.length });
    return rules;
  }

  return async (url, call) => {
    const address = `${url.origin}/robots.txt`;
    const rules = known.get(address) ?? (await download(address, call));
    if (parseRules(address, rules).isDisallowed(url.href, user_agent))
      throw new ToolError(`The robots.txt of ${url.host} forbids fetching ${url.pathname}. Use another source.`);
  };
}

import type { Call } from "../../core/tool.js";
import { guard } from "../../host/net/guard.js";
import { proxyFor } from "../../host/net/proxy.js";
import type { Settings } from "../../settings/settings.js";
import { clientFor } from "./service.js";

const READER = { name: "jina_reader", title: "Jina Reader", baseUrl: "https://r.jina.ai", keys: ["JINA_API_KEY"] };

/** Jina's own servers learn of no password, and of no private host even if the user has opened it. */
export async function jinaMaySee(url: URL, { env, services }: Settings): Promise<boolean> {
  if (url.username || url.password) return false;
  if (services[READER.name]?.base_url) return true;
  return guard(url, Boolean(proxyFor(url, env))).then(
    () => true,
    () => false,
  );
}

/** A page as Markdown, rendered in Jina's browser. */
export async function readWithJina(url: URL, settings: Settings, call: Call): Promise<string> {
  const client = clientFor(READER, settings, { timeoutMs: settings.web.fetch.timeout });
  type Reply = { data?: { title?: string; content?: string } };
  const { data } = await client.json<Reply>({ path: "/", data: { url: url.href } }, call);
  if (!data?.content) throw client.failure("it found no text");
  return data.title ? `# ${data.title}\n\n${data.content}` : data.content;
}

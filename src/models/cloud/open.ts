import { type Model, type ModelListener, UsageError } from "../../core/index.js";
import { isLoopback } from "../../host/net/proxy.js";
import type { Settings } from "../../settings/settings.js";
import { type Backend, CUSTOM_KEY, keyNameIn, type Selection } from "../backends.js";
import { connect } from "../connect.js";
import { headersOf, keyHeader, parseUrl, readKey, withKeyCommand } from "../endpoint.js";
import { azureRoute } from "./azure.js";
import { bedrockRoute } from "./bedrock.js";
import { vertexRoute } from "./vertex.js";

const CLOUDS = {
  bedrock: { route: bedrockRoute, hosts: /\.(amazonaws\.com|api\.aws)$/ },
  vertex: { route: vertexRoute, hosts: /\.googleapis\.com$/ },
  azure: { route: azureRoute, hosts: /\.azure\.com$/ },
};

/** A model at Bedrock, Vertex or Azure. A key, or a command that prints one, comes before the cloud's own sign-in. */
export async function openCloudModel(
  { backend, model, baseUrl }: Selection,
  { cloud = "azure", keys, defaultModel, custom }: Backend,
  settings: Settings,
  { signal }: ModelListener,
): Promise<Model> {
  const name = model ?? defaultModel;
  if (!name) throw new UsageError(`The ${backend} backend needs a model. Name its deployment with --model.`);
  const given = baseUrl ? parseUrl(baseUrl, backend) : undefined;
  const { route, hosts } = CLOUDS[cloud];
  const isEntrusted = !given || isLoopback(given) || (given.protocol === "https:" && hosts.test(given.hostname));
  const keyName = keyNameIn(settings, [...(given ? [CUSTOM_KEY] : []), ...(isEntrusted ? keys : [])]);
  if (!isEntrusted && !keyName)
    throw new UsageError(`The credentials of ${backend} are not sent to ${given.host}. Put its key in ${CUSTOM_KEY}.`);

  const wanted = { name, given, format: custom?.format, settings, signal };
  const { format, url, hosting, authorize, keyIn } = await route(wanted);
  const own = isEntrusted ? custom : undefined;
  const server = { backend, format, baseUrl: url, keyName, headers: headersOf(backend, own) };
  if (own?.api_key_command) {
    // The clouds take a token as a bearer, whatever the format.
    const keyed = withKeyCommand({ ...server, format: "chat" }, own.api_key_command, settings);
    return connect({ ...keyed, format }, name, settings, hosting);
  }
  if (!keyName) return connect({ ...server, keyName: `your sign-in to ${cloud}`, authorize }, name, settings, hosting);
  const key = readKey(keyName, settings.env[keyName]);
  const headers = keyIn ? { [keyIn]: key } : keyHeader("chat", key);
  return connect({ ...server, authorize: async () => headers }, name, settings, hosting);
}

import { ToolError } from "../../../core/index.js";
import { deleteProfile, inspectProfile, listLiveBrowsers, listProfiles } from "../../../features/browser/index.js";
import type { Host } from "../../../host/host.js";
import { Refusal } from "../../../host/net/server.js";
import { type Handler, notFound, type RouteTable } from "../router.js";
import type { BrowserView, ProfileView } from "../views.js";

/** Unlike the page's other routes, these are public: their paths and shapes stay. */
export function browserRoutes({ settings, secrets }: Host): RouteTable {
  // An endpoint's address may hold a token.
  const { cdp_url: _, ...config } = settings.browser;
  const profiles = (): ProfileView[] => listProfiles(settings);
  const sessions = (): BrowserView[] => secrets.redactDeep(listLiveBrowsers(settings));
  const missing = (name: string): never => notFound(`There is no browser profile ${name}.`);
  const ifEnabled = (handler: Handler): Handler => (config.enabled ? handler : refuseAsOff);

  async function remove(name: string): Promise<void> {
    const existed = await deleteProfile(settings, name).catch((error) => {
      throw error instanceof ToolError ? new Refusal(409, "CONFLICT", error.message) : error;
    });
    if (!existed) missing(name);
  }

  return {
    "/api/v1/browser/profiles": { GET: ifEnabled(() => ({ profiles: profiles() })) },
    "/api/v1/browser/profiles/*": {
      GET: ifEnabled(({ name }) => inspectProfile(settings, name) ?? missing(name)),
      DELETE: ifEnabled(({ name }) => remove(name)),
    },
    "/api/v1/browser/sessions": { GET: ifEnabled(() => ({ sessions: sessions() })) },
    "/api/v1/browser/config": { GET: ifEnabled(() => config) },
  };
}

function refuseAsOff(): never {
  throw new Refusal(503, "UNAVAILABLE", "The browser is not configured. Set [browser] enabled = true.");
}

import { type Call, defineTool, PermissionError, type Tool, ToolError } from "../../../core/index.js";
import type { Driver } from "./shared.js";

const AGENT = {
  parameters: { type: "object", properties: { agent: { type: "string", minLength: 1, description: "Default: you" } } },
  synonyms: { agent: ["name", "profile"] as string[] },
} as const;

const profiles = (): Promise<typeof import("../profiles.js")> => import("../profiles.js");

export function profileTools(driver: Driver): Tool[] {
  const { settings } = driver.host;
  const list = defineTool({
    name: "browser_profile_list",
    description: "List the agents' browser profiles.",
    parameters: { type: "object", properties: {} },
    clearance: "read",
    async run() {
      const all = (await profiles()).listProfiles(settings);
      return JSON.stringify({ profiles: all.map(({ domains: _, ...summary }) => summary) });
    },
  });

  const info = defineTool({
    ...AGENT,
    name: "browser_profile_info",
    description: "Show a browser profile's size, last use and the domains that it has cookies of.",
    clearance: "read",
    async run({ agent = settings.agentName }) {
      const profile = (await profiles()).inspectProfile(settings, agent);
      if (!profile) throw noProfile(agent);
      return JSON.stringify(profile);
    },
  });

  const clear = remover(driver, "clear", "Empty a browser profile, which logs it out everywhere.");
  return [list, info, clear, remover(driver, "delete", "Delete a browser profile, with all its logins.")];
}

function remover({ host: { settings }, close }: Driver, verb: "clear" | "delete", description: string): Tool {
  return defineTool({
    ...AGENT,
    name: `browser_profile_${verb}`,
    description,
    clearance: "write",
    annotations: { unwatched: true },
    async run({ agent = settings.agentName }, call) {
      const { inspectProfile, clearProfile, deleteProfile } = await profiles();
      if (!inspectProfile(settings, agent)) throw noProfile(agent);
      await (agent === settings.agentName ? close() : askOwner(verb, agent, call));
      await (verb === "clear" ? clearProfile : deleteProfile)(settings, agent);
      return `The browser profile ${agent} is ${verb === "clear" ? "empty" : "deleted"}.`;
    },
  });
}

/** Asks in every mode, since nothing brings another agent's logins back. */
async function askOwner(verb: string, agent: string, call: Call): Promise<void> {
  const answer = await call.ask(`May the agent ${verb} the browser profile of ${agent}?`, ["no", "yes"]);
  if (answer?.trim().toLowerCase() !== "yes")
    throw new PermissionError(`the profile ${agent} is another agent's, and the user has not agreed`);
}

function noProfile(agent: string): ToolError {
  return new ToolError(`There is no browser profile ${agent}. Call browser_profile_list.`);
}

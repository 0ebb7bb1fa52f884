import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { Agency, Workflow } from "../definitions.js";
import { check } from "./check.js";
import type { Field } from "./field.js";
import { checkReferences, unknown } from "./graph.js";
import {
  ARCHIVE_ENDINGS,
  findManifest,
  foldersUnder,
  type Loader,
  manifestIn,
  pathsIn,
  readDefinition,
  refuse,
} from "./loader.js";
import { AGENCY } from "./schemas.js";
import { loadWorkflow } from "./workflow.js";

/** An agency loads if its entry agent does. A broken agent beside it fails only the calls to it. */
export async function loadAgency(path: string, loader: Loader): Promise<Agency | undefined> {
  const file = await findManifest(path, "agency", loader);
  const manifest = file && (await readDefinition(file, loader));
  if (!manifest) return undefined;
  const spec = check(AGENCY, manifest);

  const agents = new Map<string, Workflow>();
  const loaded: (Workflow | undefined)[] = [];
  for (const agentPath of agentPaths(manifest, loader)) {
    const agent = agentPath ? await loadWorkflow(agentPath, loader) : undefined;
    if (agent && agents.has(agent.name)) refuse(agent.file, `Two agents are named ${agent.name}. Rename one.`, loader);
    else if (agent) agents.set(agent.name, agent);
    loaded.push(agent);
  }
  for (const agent of agents.values()) checkReferences(agent.resources.values(), "agent", agents);
  if (!spec) return undefined;

  const { name, description, version, targetAgentId } = spec.metadata;
  const entry = targetAgentId ? agents.get(targetAgentId) : loaded[0];
  if (entry) return { name, description, version, file, manifest: spec, agents, entry };
  const none = "The agency has no first agent that loads. Put a working one under agents/.";
  manifest
    .at("metadata")
    .at("targetAgentId")
    .report("fatal", targetAgentId ? unknown("working agent", targetAgentId, agents) : none);
  return undefined;
}

/** A listed path that does not exist is reported, and stands as undefined. */
function agentPaths(manifest: Field, loader: Loader): (string | undefined)[] {
  const folder = dirname(manifest.source.file);
  const listed = manifest.at("agents").items();
  if (listed.length === 0) {
    const root = join(folder, "agents");
    const archives = pathsIn(root, loader).filter((path) => path.endsWith(ARCHIVE_ENDINGS.workflow));
    return [...foldersUnder(root, loader).filter((inner) => manifestIn(inner, "workflow")), ...archives];
  }
  return listed.map((field) => {
    const path = resolve(folder, String(field.value));
    if (existsSync(path)) return path;
    field.report("error", `${field.value} does not exist. Give a path from the agency's folder.`);
    return undefined;
  });
}

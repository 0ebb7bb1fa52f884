import { lazy, type Tool } from "../../core/index.js";
import { realPath } from "../../host/files/paths.js";
import { userFolders } from "../../host/files/user-folders.js";
import type { Feature } from "../feature.js";

/** More would cost thousands of tokens in every request, so they are left for `tool_search`. */
const MAX_ADVERTISED = 20;

/** Workflows, agencies and components as tools. Without any, none of their code loads. */
export const workflows: Feature = async (context) => {
  const { host, dispatcher, options, warn } = context;
  const models = lazy(async () => (await import("./models.js")).createWorkflowModels(host.settings));
  const tools: Tool[] = [];
  const found = userFolders("workflows", host.settings, { ...options, warn }).map(({ path }) => path);
  const named = options.workflows;
  const isNamed = (path: string): boolean => named !== undefined && realPath(path) === host.paths.resolve(named);
  const paths = [named ?? [], found.filter((path) => !isNamed(path))].flat();
  return {
    tools,
    kinds: async () => [
      (await import("./chat/kind.js")).chatKind({ dispatcher, models }),
      (await import("./tool-kind.js")).toolKind(context),
    ],
    // Other features' kinds and names must be known first.
    async load() {
      for (const path of paths) tools.push(...(await (await import("./listing.js")).loadTools(path, context)));
      if (tools.length > MAX_ADVERTISED) for (const tool of tools) tool.advertised = false;
    },
    close: async () => (await models.made)?.close(),
  };
};

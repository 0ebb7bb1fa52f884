import { createExpressionFiles } from "../workflow/files.js";
import type { Services } from "../workflow/services.js";
import type { Runtime } from "./types.js";

/** The outside world as workflows get it: behind the same gate and sandbox as the built-in tools. */
export function createWorkflowServices({ host }: Runtime): Services {
  return {
    host,
    env: host.settings.env,
    files: createExpressionFiles(host.paths),
    async runCommand({ text, env }, call) {
      await call.authorize({ command: { text } });
      const { code, stdout, stderr } = await host.shell.capture({ argv: ["bash", "-c", text], env }, call);
      return { exitCode: code, stdout, stderr };
    },
  };
}

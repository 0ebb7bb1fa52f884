// The library's workflows and runs. Their code loads with the first call.

import type { Runtime } from "../../runtime/runtime.js";
import type { RunHistory, Workflows } from "./types.js";

export function workflowParts(runtime: Runtime): { workflows: Workflows; runs: RunHistory } {
  const load = async () => (await import("./calls.js")).createCalls(runtime);
  const later =
    <Name extends keyof (Workflows & RunHistory)>(name: Name) =>
    async (...given: Parameters<(Workflows & RunHistory)[Name]>): Promise<never> =>
      Reflect.apply((await load())[name], undefined, given) as never;
  return {
    workflows: { validate: later("validate"), run: later("run"), serve: later("serve") },
    runs: {
      list: later("list"),
      show: later("show"),
      approve: later("approve"),
      reject: later("reject"),
      resume: later("resume"),
      cancel: later("cancel"),
    },
  };
}

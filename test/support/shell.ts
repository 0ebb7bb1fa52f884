import { readFileSync } from "node:fs";
import { onTestFinished } from "vitest";
import { createPaths } from "../../src/host/files/paths.js";
import { createNetworkPolicy } from "../../src/host/net/policy.js";
import { createShell } from "../../src/host/shell/shell.js";
import { bareCall } from "./call.js";
import { missing } from "./programs.js";

/** A shell in a scratch folder. Its jobs are killed when the test ends. */
export async function openShell(
  box,
  { mode = () => "workspace-write", closed = [], frozen = [], withheld = [], ...options } = {},
) {
  const settings = await box.settings(options);
  const denied = (kind) => (kind === "read" ? closed : frozen).map((pattern) => ({ pattern, verdict: "deny" }));
  const paths = createPaths(settings, denied);
  const approvals = { values: async () => [], set: async () => {} };
  const policy = createNetworkPolicy({ settings, ruled: () => [], approvals, isOwnPort: (port) => shell.serves(port) });
  const network = async () => policy;
  const shell = createShell({ settings, paths, mode, withheld, network });
  onTestFinished(async () => {
    for (const job of await shell.jobs.list()) await shell.jobs.kill(job.id);
    await shell.close();
  });
  const withOutput = ({ logs, refusals, seen: _seen, ...result }) => {
    const [stdout = "", stderr = ""] = logs.map((log) => String(typeof log === "string" ? readFileSync(log) : log));
    return { ...result, ...(refusals?.length && { refusals }), stdout, stderr };
  };
  return {
    settings,
    paths,
    shell,
    run: async (command, request = {}, call = bareCall({ reach: undefined })) =>
      withOutput(await shell.run({ command, ...request }, call)),
    wait: async (id, timeoutMs) => withOutput(await shell.jobs.wait(id, bareCall({ reach: undefined }), { timeoutMs })),
  };
}

export async function openSandbox(context, box, options) {
  const opened = await openShell(box, options);
  if ((await opened.shell.sandbox()).kind === "none") missing(context, "a working sandbox");
  return opened;
}

/** Leaves a child running that adds to a file for as long as it lives. */
export const heartbeat = (file) => `sh -c 'trap "" TERM; while :; do echo >> ${file}; sleep 0.02; done'`;

export async function isBeating(box, file) {
  const before = box.read(file);
  await new Promise((resolve) => setTimeout(resolve, 300));
  return box.read(file) !== before;
}

import { defineTool, isRecord, type Tool } from "../../core/index.js";
import type { Host } from "../../host/host.js";
import type { FeatureParts } from "../feature.js";
import { ACTIONS, afterStart } from "./actions.js";
import { createSessions, type DebugSessions } from "./dap/sessions.js";
import { INSPECTING, PARAMETERS } from "./parameters.js";
import { accessOf, planOf } from "./plan.js";
import { headline, overview } from "./wording.js";

/** What models call the actions, from the protocol and from other debuggers. */
const OTHER_NAMES = new Map(
  Object.entries({
    launch: "start",
    attach: "start",
    step_over: "next",
    step: "step_in",
    evaluate: "eval",
    variables: "vars",
    locals: "vars",
    backtrace: "stack",
    stop: "disconnect",
  }),
);

export function debugParts(host: Host): FeatureParts {
  const sessions = createSessions(host);
  return {
    tools: [debug(host, sessions)],
    commands: [
      {
        name: "debug",
        description: "Show the live debug sessions, with their breakpoints and last output",
        run: async () => ({ text: host.secrets.redact(overview(sessions.list(), host.paths)) }),
      },
    ],
    close: sessions.close,
  };
}

const debug = (host: Host, sessions: DebugSessions): Tool =>
  defineTool({
    name: "debug",
    aliases: ["debugger"],
    description:
      "Debug a program. start takes program and breaks; break and clear take file and lines; eval takes expr. " +
      "start, continue and the steps wait for the next stop, and show its source, locals and new output.",
    parameters: PARAMETERS,
    synonyms: {
      breaks: ["breakpoints"],
      file: ["file_path", "path"],
      lines: ["line"],
      expr: ["expression"],
      pid: ["process_id"],
      thread: ["thread_id"],
      session: ["session_id"],
    },
    reshape: (args) => ({
      ...args,
      action: OTHER_NAMES.get(String(args.action)) ?? args.action,
      ...(Array.isArray(args.breaks) && { breaks: args.breaks.map(asPlace) }),
    }),
    clearance: "exec",
    clearanceFor: ({ action }) => (INSPECTING.some((each) => each === action) ? "read" : "exec"),
    access: (args) => (args.action === "start" ? accessOf(planOf(args, host), host) : {}),
    annotations: { openWorld: true, waits: true },
    advertised: true,

    async run(args, call) {
      const { action } = args;
      if (action === "sessions") return sessions.list().map(headline).join("\n") || "There is no debug session.";
      const context = { host, sessions, args, call };
      if (action !== "start") return sessions.use(args.session, (found) => ACTIONS[action]({ ...context, ...found }));
      const plan = planOf(args, host);
      const id = await sessions.start({ ...plan, isUnconfined: call.grant?.isUnconfined }, call.signal);
      return sessions.use(id, (found) => afterStart({ ...context, ...found }, plan));
    },
  });

/** Models write a breakpoint as `a.py:3`, or with one `line`. */
function asPlace(given: unknown): unknown {
  if (isRecord(given)) return { lines: given.line, ...given };
  const [, file, line] = /^(.+):(\d+)$/.exec(String(given)) ?? [];
  return file ? { file, lines: [line] } : given;
}

import { Command, Option } from "commander";
import { VERSION } from "../../core/index.js";
import { gateFlags, modelFlags, placeFlags } from "./flags.js";

/** Each command loads when it is chosen, and gives its exit code. */
type Loader = () => Promise<{ run(...args: never[]): Promise<number> }>;

const allFlags = (): Option[] => [...modelFlags(), ...gateFlags(), ...placeFlags()];

const agentFlags = (): Option[] => [
  new Option("-p, --prompt <text>", "run one turn with no terminal, and print the answer"),
  new Option("--output <format>", "with -p: text, json for the turn's end, or jsonl for all events").choices([
    "text",
    "json",
    "jsonl",
  ]),
  new Option("--schema <file>", "with -p: a JSON Schema that the answer must fit"),
  new Option("--continue", "go on with this folder's newest session"),
  new Option("--resume <session>", "go on with the session of that name or id").conflicts("continue"),
  new Option("--name <name>", "what to call the session"),
  ...allFlags(),
];

/** Flags may stand on both sides of a command's name. Lists add up, and of two values the later wins. */
function flagsOf(command: Command): object {
  const before = command.parent?.opts() ?? {};
  const after = Object.entries(command.opts()).map(([name, value]) => [
    name,
    Array.isArray(value) ? [...(before[name] ?? []), ...value] : value,
  ]);
  return { ...before, ...Object.fromEntries(after) };
}

function define(command: Command, description: string, flags: Option[], load: Loader): Command {
  for (const flag of flags) command.addOption(flag);
  return command.description(description).action(async () => {
    const { run } = await load();
    process.exitCode = await run(...([...command.processedArgs, flagsOf(command)] as never[]));
  });
}

export function buildProgram(): Command {
  const program = new Command("handloom").version(VERSION).exitOverride().enablePositionalOptions();
  program
    .helpCommand(true)
    .showHelpAfterError("See handloom --help.")
    .argument("[path]", "workflows under it become tools");
  define(program, "An agent with guarded tools, for any model.", agentFlags(), () => import("./commands/agent.js"));

  const add = (usage: string, description: string, flags: Option[], load: Loader): Command =>
    define(program.command(usage), description, flags, load);
  const port = (): Option => new Option("--port <n>", "the port to listen on");

  add("serve [path]", "the same as no command", agentFlags(), () => import("./commands/agent.js"));
  add(
    "call <tool> [json]",
    "make one tool call, with no model",
    [new Option("--workflows <path>", "workflows under it become tools"), ...allFlags()],
    () => import("./commands/call.js"),
  );
  add(
    "tools [path]",
    "list the tools",
    [new Option("--json", "with their schemas"), ...allFlags()],
    () => import("./commands/tools.js"),
  );
  add(
    "run <path>",
    "run a workflow once, or serve it",
    [
      new Option("--input <json>", "run once with this input"),
      new Option("--file <path>", "the file for a workflow whose input is a file"),
      port(),
      ...allFlags(),
    ],
    () => import("./commands/run.js"),
  );
  add("validate <path>", "check workflow files", placeFlags(), () => import("./commands/validate.js"));
  add(
    "mcp [path]",
    "lend the tools to another agent over MCP",
    [new Option("--http", "over HTTP on loopback, not stdio"), port(), ...allFlags()],
    () => import("./commands/mcp.js"),
  );
  add("acp [path]", "serve the agent to an editor over ACP", allFlags(), () => import("./commands/acp.js"));
  add(
    "dashboard [path]",
    "serve a local page of sessions, workflows, jobs and memory",
    [port(), ...allFlags()],
    () => import("./commands/dashboard.js"),
  );
  add(
    "sessions [query...]",
    "list this folder's sessions, or search their prompts, answers and changed files",
    [
      new Option("--all", "those of every folder"),
      new Option("--limit <n>", "list this many; by default 20, and with --json all"),
      new Option("--json", "as JSON"),
      ...placeFlags(),
    ],
    () => import("./commands/sessions.js"),
  );
  const undoFlags = () => [
    new Option("--dry-run", "only say what it would do"),
    new Option("--force", "also for the files that have changed since"),
    ...placeFlags(),
  ];
  add("undo", "take back the last turn's changes", undoFlags(), async () => ({
    run: (await import("./commands/undo.js")).undo,
  }));
  add("redo", "take back the last undo", undoFlags(), async () => ({ run: (await import("./commands/undo.js")).redo }));
  add(
    "trust",
    "print this project's settings, extensions and workflows, and trust them",
    placeFlags(),
    () => import("./commands/trust.js"),
  );
  add("doctor", "say what works, and how to get the rest", allFlags(), () => import("./commands/doctor.js"));
  return program;
}

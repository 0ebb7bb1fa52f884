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
  new Option("--resume [session]", "go on with the session of that name or id, or choose one").conflicts("continue"),
  new Option("--fork", "with --continue or --resume: go on in a copy"),
  new Option("--name <name>", "what to call the session"),
  ...allFlags(),
];

/** Flags may stand on both sides of a command's name. Lists add up, and of two values the later wins. */
function flagsOf(command: Command): object {
  const before: Record<string, unknown> = command.parent ? { ...flagsOf(command.parent) } : {};
  const after = Object.entries(command.opts()).map(([name, value]) => [
    name,
    Array.isArray(value) ? [before[name] ?? [], value].flat() : value,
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

/** Runs, schedules and their worker. */
function addRunCommands(program: Command): void {
  const json = (): Option => new Option("--json", "as JSON");
  const runsFile = () => import("./commands/runs.js");
  const scheduleFile = () => import("./commands/schedule.js");
  const under =
    <File>(parent: Command, load: () => Promise<File>) =>
    (usage: string, description: string, name: keyof File, flags: Option[] = []): Command =>
      define(parent.command(usage), description, [...flags, ...placeFlags()], async () => ({
        run: (await load())[name] as never,
      }));

  const runs = under(program, runsFile)("runs", "list runs, newest first", "list", [
    json(),
    new Option("--status <status>", "only these").choices([
      "running",
      "waiting",
      "done",
      "failed",
      "cancelled",
      "interrupted",
    ]),
    new Option("--limit <n>", "how many that have ended (default: 50)"),
  ]);
  const ofRun = under(runs, runsFile);
  const answerFlags = (): Option[] => [
    new Option("--note <text>", "a reason, which the workflow can read"),
    new Option("--question <key>", "answer only this one of its questions"),
  ];
  ofRun("show <id>", "a run's steps, inputs, outputs and times", "show", [json()]);
  ofRun("resume <id>", "go on with a run that was interrupted, cancelled or failed", "resume");
  ofRun("cancel <id>", "end a run", "cancel");
  ofRun("approve <id>", "say yes to a run that waits, and go on with it", "approve", answerFlags());
  ofRun("reject <id>", "say no to a run that waits", "reject", answerFlags());

  const schedule = under(program, scheduleFile)("schedule", "run workflows and prompts by the clock", "list", [json()]);
  const ofSchedule = under(schedule, scheduleFile);
  ofSchedule("add <cron> [path]", "add one for a workflow, or with -p for a prompt", "add", [
    new Option("--input <json>", "the workflow's input"),
    new Option("-p, --prompt <text>", "a prompt; workflows under the path become its tools"),
    new Option("--name <name>", "what to call it"),
    new Option("--timezone <zone>", "such as Europe/Berlin (default: this machine's)"),
    new Option("--missed <rule>", "after firings with no worker: run once (default), or skip").choices(["run", "skip"]),
    new Option("--overlap <rule>", "while its last run goes on: skip (default), or allow").choices(["skip", "allow"]),
    ...modelFlags(),
    ...gateFlags(),
  ]);
  ofSchedule("list", "list the schedules", "list", [json()]);
  ofSchedule("pause <id>", "stop one from firing", "pause");
  ofSchedule("resume <id>", "let it fire again", "resume");
  ofSchedule("remove <id>", "delete one", "remove");

  const workerFlags = [
    new Option("--concurrency <n>", "runs at a time (default: 4)"),
    ...modelFlags(),
    ...placeFlags(),
  ];
  define(program.command("worker"), "run what is queued or due", workerFlags, () => import("./commands/worker.js"));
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
      new Option("--dev", "load a served workflow again when its files change"),
      ...allFlags(),
    ],
    () => import("./commands/run.js"),
  );
  addRunCommands(program);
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
  program
    .command("completion <shell> [words...]")
    .description("print the completion script for bash, zsh or fish")
    .action(async (shell, words) => (await import("./commands/completion.js")).run(program, shell, words));
  add("doctor", "say what works, and how to get the rest", allFlags(), () => import("./commands/doctor.js"));
  return program;
}

import { statSync } from "node:fs";
import { basename, dirname, extname, join } from "node:path";
import { ToolError } from "../../../core/index.js";
import type { Settings } from "../../../settings/settings.js";

export interface Adapter {
  name: string;
  /** A command line. With `{socket}` in it the adapter listens there, else it speaks on stdio. */
  command: string;
  extensions: string[];
  install?: string;
  /** How a shell would run such a program, for the gate to judge. */
  runner?: string;
  /** The function to stop in on entry, where the adapter's own entry lies before any of the program's code. */
  entry?: string;
  /** What the requests need besides the usual arguments. `scratch` is a folder that lasts for the session. */
  launch?(program: string, scratch: string): object;
  attach?(): object;
}

const isFolder = (program: string): boolean => statSync(program).isDirectory();
const isGoSource = (program: string): boolean => extname(program) === ".go" || isFolder(program);

const EXECUTABLE = 0o111;
const NATIVE = process.platform === "darwin" ? ["lldb-dap", "gdb"] : ["gdb", "lldb-dap"];

const PYTHON = {
  // A child process would wait for a debugger of its own.
  subProcess: false,
  variablePresentation: { special: "hide", function: "hide", class: "hide", protected: "inline" },
};

export const BUILT_IN: Adapter[] = [
  {
    name: "gdb",
    // Otherwise it prints each stop, with a line of source, into the program's output.
    command: "gdb --quiet --interpreter=dap -iex 'set suppress-cli-notifications on'",
    extensions: [],
    install: "conda install -c conda-forge gdb (it must be 14 or later)",
    entry: "main",
  },
  {
    name: "lldb-dap",
    command: "lldb-dap",
    extensions: [],
    install: "conda install -c conda-forge lldb",
    entry: "main",
    // Containers forbid turning it off.
    launch: () => ({ disableASLR: false }),
  },
  {
    name: "debugpy",
    command: "python3 -m debugpy.adapter",
    extensions: [".py"],
    install: "python3 -m pip install debugpy",
    runner: "python3",
    launch: () => ({ ...PYTHON, console: "internalConsole" }),
    attach: () => PYTHON,
  },
  {
    name: "dlv",
    // Unlike a port, a Unix socket can be reached in a sandbox that has no network.
    command: "dlv dap --listen unix:{socket}",
    extensions: [".go"],
    install: "go install github.com/go-delve/delve/cmd/dlv@latest",
    runner: "go run",
    entry: "main.main",
    launch(program, scratch) {
      // It builds in `dlvCwd`, which must lie in the program's module.
      const dlvCwd = isFolder(program) ? program : dirname(program);
      const common = { dlvCwd, output: join(scratch, "program"), outputMode: "remote", hideSystemGoroutines: true };
      if (program.endsWith("_test.go")) return { ...common, mode: "test", program: dlvCwd };
      return { ...common, mode: isGoSource(program) ? "debug" : "exec" };
    },
    attach: () => ({ mode: "local", hideSystemGoroutines: true }),
  },
  {
    name: "netcoredbg",
    command: "netcoredbg --interpreter=vscode",
    extensions: [".dll"],
    install: "unpack a release of github.com/Samsung/netcoredbg onto PATH",
    runner: "dotnet",
    entry: "Main",
  },
];

/** The user's adapters, each on top of the built-in one of its name, and then the other built-in ones. */
function allAdapters({ debug }: Settings): Adapter[] {
  const configured = Object.entries(debug.adapters).map(([name, own]): Adapter => {
    const base = BUILT_IN.find((each) => each.name === name);
    return {
      ...base,
      name,
      command: own.command ?? base?.command ?? name,
      extensions: [...own.extensions, ...(base?.extensions ?? [])],
      launch: (program, scratch) => ({ ...base?.launch?.(program, scratch), ...own.launch }),
      attach: () => ({ ...base?.attach?.(), ...own.attach }),
    };
  });
  return [...configured, ...BUILT_IN.filter(({ name }) => !Object.hasOwn(debug.adapters, name))];
}

/** The adapters to try, in order. A program that none claims is taken for a native one. */
export function chooseAdapters(settings: Settings, name?: string, program?: string): Adapter[] {
  const all = allAdapters(settings);
  const named = (wanted: string): Adapter[] => all.filter((each) => each.name.toLowerCase() === wanted.toLowerCase());
  if (name) {
    if (named(name).length > 0) return named(name);
    throw new ToolError(`There is no adapter named ${name}. There are: ${all.map((each) => each.name).join(", ")}.`);
  }
  const claimant = program && all.find((adapter) => claims(adapter, program));
  if (claimant) return [claimant];
  if (!program || statSync(program).mode & EXECUTABLE) return NATIVE.flatMap(named);
  throw new ToolError(
    `${basename(program)} is not executable, and no adapter claims it. Build it, or name an adapter.`,
  );
}

function claims({ name, extensions }: Adapter, program: string): boolean {
  if (name === "dlv" && isGoSource(program)) return true;
  return extensions.some((extension) => program.toLowerCase().endsWith(extension.toLowerCase()));
}

/** What a shell would put before the program. A compiled Go program needs nothing. */
export function runnerOf({ name, runner }: Adapter, program: string): string | undefined {
  return name === "dlv" && !isGoSource(program) ? undefined : runner;
}

import { type ChildProcess, spawn } from "node:child_process";
import type { Socket } from "node:net";
import { lazy } from "../../core/index.js";
import type { Environment } from "../../settings/settings.js";
import { endTree, newMark } from "./tree.js";

/** `endTree` for when Handloom is gone. Each process is also signalled as the leader of a group. */
const END_TREE = `
marked() {
  if [ -e /proc/self/environ ]; then grep -ls "$1=" /proc/[0-9]*/environ | cut -d/ -f3
  else ps -xEww -o pid=,command= | awk -v mark="$1" 'index($0, mark "=1") { print $1 }'
  fi
}
end_tree() {
  pids=$(marked "$1")
  [ -n "$pids" ] || return
  for pid in $pids; do kill -TERM "$pid" "-$pid"; done
  sleep 1
  for pid in $pids $(marked "$1"); do kill -KILL "$pid" "-$pid"; done
}`;

/** The last line lists the marks to end. */
const AT_EXIT = `${END_TREE}
for mark in $last; do end_tree "$mark" & done`;

const AT_DEADLINE = `${END_TREE}
mark=$1 seconds=$2 exit=$3 stopped=$4
while [ $((seconds -= 1)) -ge 0 ]; do
  sleep 1
  if [ -s "$exit" ] || [ -e "$stopped" ]; then exit; fi
done
echo "timed out" >"$stopped"
end_tree "$mark"`;

/** Ends commands from small processes of its own, which still work after a `kill -9` of Handloom. */
export interface Reaper {
  /** The command ends when Handloom does. */
  hold(mark: string): void;
  release(mark: string): void;
  /** Keeps a job's time limit, to the second. */
  limit(mark: string, ms: number, files: Record<"exit" | "stopped", string>): void;
  /** Starts a script that may outlive Handloom. */
  leave(script: string, args: string[]): void;
  close(): Promise<void>;
}

export function createReaper(path = "/usr/bin:/bin"): Reaper {
  // Its scripts run unconfined, so `path` must be a trusted one.
  const env = { PATH: path };
  const held = new Set<string>();

  const watcher = lazy(() => runWhenGone(AT_EXIT, [], env));
  const tell = (): void => void watcher().write(`${[...held].join(" ")}\n`);

  return {
    hold(mark) {
      if (held.has(mark)) return;
      held.add(mark);
      tell();
    },
    release(mark) {
      if (held.delete(mark)) tell();
    },
    limit(mark, ms, { exit, stopped }) {
      startScript(AT_DEADLINE, [mark, String(Math.ceil(ms / 1000)), exit, stopped], env, "ignore");
    },
    leave: (script, args) => void startScript(script, args, env, "ignore"),
    async close() {
      await Promise.all([...held].map(endTree));
      held.clear();
      watcher.made?.end("\n");
      watcher.made = undefined;
    },
  };
}

/** Whatever runs with these variables ends on `end`, or with Handloom, even after a `kill -9`. */
export function tether(mark = newMark()): { env: Environment; end(): Promise<void> } {
  const reaper = createReaper();
  reaper.hold(mark);
  return { env: { [mark]: "1" }, end: reaper.close };
}

/**
 * The one way to act when Handloom is gone: a shell waits for its input to end, which `end` brings about, and so does
 * any death of this process. The script then has the last line that was written as `$last`.
 */
export function runWhenGone(script: string, args: string[], env: Environment): Socket {
  const child = startScript(`while read -r line; do last=$line; done\n${script}`, args, env, "pipe");
  return (child.stdin as Socket).on("error", () => {}).unref();
}

function startScript(script: string, args: string[], env: Environment, stdin: "pipe" | "ignore"): ChildProcess {
  const child = spawn("/bin/sh", ["-c", script, "handloom-reaper", ...args], {
    cwd: "/",
    env,
    detached: true,
    stdio: [stdin, "ignore", "ignore"],
  });
  // Whatever stops this process from starting also stops the command, which reports it.
  child.on("error", () => {}).unref();
  return child;
}

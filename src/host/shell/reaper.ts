import { type ChildProcess, spawn } from "node:child_process";
import type { Socket } from "node:net";
import { lazy } from "../../core/lazy.js";
import type { RunFiles } from "./job-files.js";
import { endTree } from "./processes.js";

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

/** Each line lists the marks to end. Input ends when Handloom does, however that happens. */
const AT_EXIT = `${END_TREE}
while read -r line; do marks=$line; done
for mark in $marks; do end_tree "$mark" & done`;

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
  limit(mark: string, ms: number, files: RunFiles): void;
  close(): Promise<void>;
}

/** `path` is where its scripts, which run unconfined, look for programs. */
export function createReaper(path: string): Reaper {
  const held = new Set<string>();

  function start(script: string, args: string[], stdin: "pipe" | "ignore"): ChildProcess {
    const child = spawn("/bin/sh", ["-c", script, "handloom-reaper", ...args], {
      cwd: "/",
      env: { PATH: path },
      detached: true,
      stdio: [stdin, "ignore", "ignore"],
    });
    // Whatever stops this process from starting also stops the command, which reports it.
    child.on("error", () => {}).unref();
    return child;
  }

  const watcher = lazy(() => (start(AT_EXIT, [], "pipe").stdin as Socket).on("error", () => {}).unref());
  const tell = (): void => void watcher().write(`${[...held].join(" ")}\n`);

  return {
    hold(mark) {
      held.add(mark);
      tell();
    },
    release(mark) {
      if (held.delete(mark)) tell();
    },
    limit(mark, ms, { exit, stopped }) {
      start(AT_DEADLINE, [mark, String(Math.ceil(ms / 1000)), exit, stopped], "ignore");
    },
    async close() {
      await Promise.all([...held].map(endTree));
      held.clear();
      watcher.made?.end("\n");
      watcher.made = undefined;
    },
  };
}

// Only what exists can be mounted read-only. So a protected path that a command or a job creates is moved aside.

import { randomUUID } from "node:crypto";
import { appendFileSync, existsSync, lstatSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { attempt } from "../../../core/index.js";
import { isWithin, type Paths } from "../../files/paths.js";
import { entriesOf } from "../../files/regular.js";
import { END_TREE } from "../../processes/reaper.js";
import type { RunFiles } from "../job-files.js";

/** Gives a sentence for each of these paths that now exists. */
export function moveAside(absent: string[], paths: Paths): string[] {
  return absent.flatMap((path) => {
    if (!existsSync(path)) return [];
    // What lies behind a new link may be the user's own.
    const made = lstatSync(dirname(path)).isSymbolicLink() ? dirname(path) : path;
    const aside = existsSync(`${made}.refused`) ? `${made}.refused-${Date.now()}` : `${made}.refused`;
    renameSync(made, aside);
    return `permission denied: a command may not create ${paths.show(path)}, so it is now ${paths.show(aside)}. write_file asks the user.`;
  });
}

const reasonFor = (path: string): string => `a job may not create ${path}, which is now renamed`;

/** The same for as long as a job lives, which may be longer than Handloom. The job ends, or it could try again. */
const GUARD = `${END_TREE}
mark=$1 list=$2 stopped=$3 ending=$4
created() {
  while IFS= read -r path; do [ -e "$path" ] && return; done <"$list"
  return 1
}
is_alive() {
  # A zombie takes signals for as long as nobody reaps it, but has no program.
  if [ -d /proc/self ]; then [ -e "/proc/$1/exe" ]; else kill -0 "$1"; fi
}
has_process() {
  for pid in $pids; do is_alive "$pid" && return; done
  pids=$(marked "$mark")
  [ -n "$pids" ]
}
while has_process && ! created; do sleep 0.25; done
if created; then
  printf '${reasonFor("%s")}\\n' "$path" >"$stopped"
  end_tree "$mark"
  while created; do
    [ -L "\${path%/*}" ] && path=\${path%/*}
    mv "$path" "$path.$ending" || break
  done
fi
rm -f "$list"`;

/** The script that guards a job, and its arguments. */
export function guardOf(mark: string, absent: string[], files: RunFiles): [script: string, args: string[]] {
  writeFileSync(files.absent, textOf(absent), { mode: 0o600 });
  // mv would follow a link that another job had left under a name that it could guess.
  return [GUARD, [mark, files.absent, files.stopped, `refused-${randomUUID().slice(0, 8)}`]];
}

/** What the guard of a job that has just ended is about to say. */
export function pendingReason({ absent }: RunFiles): string | undefined {
  const path = listIn(absent).find((each) => existsSync(each));
  return path && reasonFor(path);
}

/** The guards of the jobs in this folder leave alone what `work` creates, of the `agreed` paths or else of all. */
export async function withGuardsOff<T>(
  folder: string,
  agreed: string[] | undefined,
  work: () => Promise<T>,
): Promise<T> {
  const isAgreed = (path: string): boolean => agreed?.some((each) => isWithin(path, each)) ?? true;
  const lists = entriesOf(folder).flatMap(({ name }) => (name.endsWith(".absent") ? join(folder, name) : []));
  const taken = lists.map((list) => ({ list, paths: listIn(list) }));
  for (const { list, paths } of taken)
    attempt(() => writeFileSync(list, textOf(paths.filter((path) => !isAgreed(path)))));
  try {
    return await work();
  } finally {
    for (const { list, paths } of taken) {
      const stillAbsent = paths.filter((path) => isAgreed(path) && !existsSync(path));
      if (existsSync(list)) attempt(() => appendFileSync(list, textOf(stillAbsent)));
    }
  }
}

const textOf = (paths: string[]): string => paths.map((path) => `${path}\n`).join("");

const listIn = (file: string): string[] => attempt(() => readFileSync(file, "utf8").match(/.+/g)) ?? [];

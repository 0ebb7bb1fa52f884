// What supervisor.ts does, for one command after another: a command then costs one new process, and no more.

import { quote, ToolError } from "../../core/index.js";
import type { Launch } from "./launcher.js";
import { GROUP_SIGNALS, TOO_LONG } from "./supervisor.js";

/** Linux takes no longer argument or variable. */
const MAX_WORD_BYTES = 128 * 1024 - 1;

/** Runs outside the sandbox, and passes its output on. Its arguments are `cat` and the sandbox's program. */
export const RELAY = `
trap '' ${GROUP_SIGNALS}
handloom_cat=$1; shift
exec 8>&1
{
  (trap - ${GROUP_SIGNALS}; exec "$@" 2>&9 8>&- 9>&-) | LC_ALL=C "$handloom_cat" >&8
} 9>&1 2>/dev/null | LC_ALL=C "$handloom_cat" >&2`;

/**
 * The sandbox's first process reads this from stdin, and then calls of its functions. An exit code goes to
 * descriptor 3 and to the file at 4. On 7 it says when it is alone again. A command gets none of those, and opens the
 * pipes anew, so that a mode which it sets on them does not reach the next.
 */
export const STARTER = `
trap '' ${GROUP_SIGNALS} PIPE
exec 9>&2 2>/dev/null
begin() {
  trap - ${GROUP_SIGNALS} PIPE
  exec >/dev/fd/1 2>/dev/fd/9 3>&- 4>&- 7>&- 9>&-
  the_command
}
run() {
  if [ $# -eq 0 ]; then (exec </dev/null; begin)
  else (exec </dev/null 3>&- 4>&- 7>&- 9>&-; printf %b "$1") | (begin)
  fi
  set -- $? 0
  echo $1 >&4
  echo $1 >&3
  while kill -0 -1; do
    if [ $2 -lt 20 ]; then "$handloom_sleep" 0.01; else "$handloom_sleep" 0.5; fi
    set -- $1 $(($2 + 1))
  done </dev/null 7>&-
  echo idle >&7
}
mark_end() {
  printf %b "$1"
  printf %b "$1" >&9
}
echo idle >&7
`;

/** What the first process must read to run a command. */
export function scriptFor({ argv, cwd, env, stdin }: Launch): string {
  const variables = Object.entries(env).map(([name, value]) => {
    if (!/^[a-z_]\w*$/i.test(name)) throw new ToolError(`${name} cannot name a variable. Use letters, digits and _.`);
    return value === undefined ? `unset ${name}` : `export ${word(`${name}=${value}`)}`;
  });
  const steps = [`cd -P ${word(cwd)} || exit 126`, "unset OLDPWD", ...variables, `exec ${argv.map(word).join(" ")}`];
  return `the_command() { ${steps.join("; ")}; }\nrun ${stdin ? printable(stdin) : ""}\n`;
}

export function scriptToMark(marker: string): string {
  return `mark_end ${printable(marker)}\n`;
}

function word(text: string): string {
  if (text.includes("\0")) throw new ToolError("A command and its variables cannot hold a NUL character.");
  if (Buffer.byteLength(text) > MAX_WORD_BYTES) throw new ToolError(TOO_LONG);
  return quote(text);
}

/** For `printf %b`, which can make the NUL that no shell word can hold. */
function printable(text: string): string {
  return quote(text.replaceAll("\\", "\\\\").replaceAll("\0", "\\0000"));
}

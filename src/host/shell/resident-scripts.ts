// What supervisor.ts does, for one command after another: a command then costs one new process, and no more.
import { GROUP_SIGNALS } from "./supervisor.js";

/** Runs outside the sandbox, and passes its output to the logs. Its arguments are `cat` and the sandbox's program. */
export const RELAY = `
trap '' ${GROUP_SIGNALS}
handloom_cat=$1; shift
exec 8>&1
{
  (trap - ${GROUP_SIGNALS}; exec "$@" 2>&9 8>&- 9>&-) | LC_ALL=C "$handloom_cat" >&8
} 9>&1 2>/dev/null | LC_ALL=C "$handloom_cat" >&2`;

/**
 * The sandbox's first process reads this from stdin, and then calls of its two functions. An exit code goes to
 * descriptor 3 and to the file at 4. On 7 it says when it is alone again. A command gets none of those, and opens the
 * pipes anew, so that a mode which it sets on them does not reach the next.
 */
export const STARTER = `
trap '' ${GROUP_SIGNALS} PIPE
exec 9>&2 2>/dev/null
run() {
  (trap - ${GROUP_SIGNALS} PIPE; exec "$@" </dev/null >/dev/fd/1 2>/dev/fd/9 3>&- 4>&- 7>&- 9>&-)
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
  printf %s "$1"
  printf %s "$1" >&9
}
echo idle >&7
`;

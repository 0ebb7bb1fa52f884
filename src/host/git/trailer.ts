import { createHash, randomUUID } from "node:crypto";
import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, isAbsolute, join } from "node:path";
import { type ModelName, quote } from "../../core/index.js";
import type { Settings } from "../../settings/settings.js";

const TRAILER_ADDRESS = "noreply@handloom.invalid";

/** The line that the agent's commits end with, or undefined where it is switched off. */
export function trailerFor({ git, identity }: Settings, model?: ModelName): string | undefined {
  if (!git.trailer) return undefined;
  const unnamed = model && !identity.email ? `handloom (${describe(model)})` : "handloom";
  const line = `Co-Authored-By: ${identity.name || unnamed} <${identity.email || TRAILER_ADDRESS}>`;
  return line.replace(/\s+/g, " ");
}

/** A model file's name has its publisher in it already. A path on this machine does not belong in a commit. */
function describe({ backend, name }: ModelName): string {
  if (backend !== "gguf" && backend !== "llamafile") return `${backend}/${name}`;
  return `${isAbsolute(name) || /^[.~]/.test(name) ? basename(name) : name} ${backend}`;
}

/** The folder in `$HANDLOOM_HOME`. Sandboxed commands can read it. */
export const SHIMS = "shims";

/** Every hook that a commit, a merge or a revert can run. */
const HOOKS = [
  "pre-commit",
  "pre-merge-commit",
  "prepare-commit-msg",
  "commit-msg",
  "post-commit",
  "post-merge",
  "post-rewrite",
  "post-checkout",
  "post-index-change",
  "reference-transaction",
  "pre-auto-gc",
  // An alias can go on to push or rebase.
  "pre-push",
  "pre-rebase",
];

/**
 * Stands first on PATH as `git`. Only a command that writes a new commit message is pointed at our hooks, so
 * everything else, `git config` included, is plain git. The setting goes after the caller's own, and so wins.
 */
const GIT = `
count=0 is_value= subcommand=
for word; do
  if [ -n "$is_value" ]; then is_value=
  else
    case $word in
      -c | -C | --git-dir | --work-tree | --namespace | --config-env) is_value=1 ;;
      -*) ;;
      *) subcommand=$word; break ;;
    esac
  fi
  count=$((count + 1))
done

case $subcommand in
  commit | merge | revert) ;;
  "" | status | diff | log | show | add | config | rev-parse | ls-files | cat-file) exec "$git" "$@" ;;
  *) case $("$git" config --get "alias.$subcommand" 2>/dev/null) in *commit*) ;; *) exec "$git" "$@" ;; esac ;;
esac

for word; do
  shift
  [ $((count -= 1)) -eq -1 ] && set -- "$@" -c "core.hooksPath=\${0%/*}/hooks"
  set -- "$@" "$word"
done
exec "$git" "$@"`;

/** Takes our setting back out, runs the project's hook of the same name, and then adds the trailer. */
const HOOK = `
name=\${0##*/}
GIT_CONFIG_PARAMETERS=$(printf %s "$GIT_CONFIG_PARAMETERS" | sed "s/\\(.*\\)'core\\.hooksPath.*/\\1/")
own=$("$git" rev-parse --git-path hooks)/$name
if [ -x "$own" ]; then "$own" "$@" || exit; fi
[ "$name" = prepare-commit-msg ] && [ -n "$HANDLOOM_TRAILER" ] || exit 0

# With no editor, a line that starts with # is text. An empty message stays empty, so that git refuses it.
file=$1
if [ "$GIT_EDITOR" = : ]; then set -- -c "core.commentChar=$(printf '\\001')"; else set --; fi
[ -n "$("$git" "$@" stripspace --strip-comments <"$file")" ] || exit 0
message=$(sed '/^Co-Authored-By: handloom .*<${TRAILER_ADDRESS}>$/d' "$file")
printf '%s\\n' "$message" >"$file"
exec "$git" "$@" interpret-trailers --in-place --no-divider --if-exists addIfDifferent --if-missing add \\
  --trailer "$HANDLOOM_TRAILER" "$file"`;

/** Gives the folder to put first on PATH. Its `git` adds `$HANDLOOM_TRAILER` to commits, and runs the one given. */
export function installGitShim(home: string, git: string): string {
  const header = `#!/bin/sh\ngit=${quote(git)}`;
  const folder = join(home, SHIMS, createHash("sha256").update(`${header}${GIT}${HOOK}`).digest("hex").slice(0, 12));
  if (existsSync(folder)) return folder;

  const draft = join(home, SHIMS, randomUUID());
  mkdirSync(join(draft, "hooks"), { recursive: true, mode: 0o700 });
  writeFileSync(join(draft, "git"), `${header}${GIT}\n`, { mode: 0o700 });
  for (const name of HOOKS) writeFileSync(join(draft, "hooks", name), `${header}${HOOK}\n`, { mode: 0o700 });
  try {
    renameSync(draft, folder);
  } catch (error) {
    rmSync(draft, { recursive: true });
    // Another process may have got there first.
    if (!existsSync(folder)) throw error;
  }
  return folder;
}

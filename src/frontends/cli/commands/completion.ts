import type { Command, Option } from "commander";
import { PERMISSION_MODES, THINKING_LEVELS, TOOL_SETS, UsageError } from "../../../core/index.js";
import { createStore } from "../../../host/store/store.js";
import { locate } from "../../../settings/load.js";
import { PRESETS } from "../../../settings/schema.js";
import { print } from "../output.js";

/** Each hands the words so far to `completion words`, and falls back on file names, so none is ever out of date. */
const SCRIPTS: Record<string, string> = {
  bash: `_handloom() {
  local word
  COMPREPLY=()
  while IFS= read -r word; do
    printf -v word %q "$word"
    COMPREPLY+=("$word")
  done < <(handloom completion words -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _handloom handloom`,
  zsh: `_handloom() {
  local -a found
  found=(\${(f)"$(handloom completion words -- "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if (( $#found )); then compadd -a found; else _files; fi
}
compdef _handloom handloom`,
  fish: `function __handloom_words
  set -l current (commandline -ct)
  handloom completion words -- (commandline -opc)[2..] "$current" 2>/dev/null
end
complete -c handloom -f -n 'count (__handloom_words) >/dev/null' -a '(__handloom_words)'`,
};

const VALUES: Record<string, () => readonly string[] | Promise<string[]>> = {
  "--permission": () => PERMISSION_MODES,
  "--thinking": () => THINKING_LEVELS,
  "--tools": () => TOOL_SETS,
  "--preset": () => Object.keys(PRESETS),
  "--resume": sessionNames,
};

export async function run(program: Command, shell: string, words: string[]): Promise<void> {
  if (Object.hasOwn(SCRIPTS, shell)) return print(SCRIPTS[shell] ?? "");
  if (shell !== "words") throw new UsageError(`There is no completion for ${shell}. Use bash, zsh or fish.`);
  const typed = words.at(-1) ?? "";
  const found = (await candidates(program, words.slice(0, -1), typed)).filter((each) => each.startsWith(typed));
  if (found.length > 0) print(found.join("\n"));
}

async function candidates(program: Command, before: string[], typed: string): Promise<readonly string[]> {
  let command = program;
  let open: Option | undefined;
  for (const word of before) {
    if (!open?.required) command = command.commands.find((each) => each.name() === word) ?? command;
    open = command.options.find((each) => (each.required || each.optional) && [each.long, each.short].includes(word));
  }
  if (typed.startsWith("-") && !open?.required) return [...command.options.flatMap(({ long }) => long ?? []), "--help"];
  if (open) return open.argChoices ?? (await VALUES[open.long ?? ""]?.()) ?? [];
  return command.name() === "completion" ? Object.keys(SCRIPTS) : command.commands.map((each) => each.name());
}

async function sessionNames(): Promise<string[]> {
  const { cwd, home } = locate({});
  const store = createStore(home);
  const sessions = await store.sessions.list(cwd, 20).finally(store.close);
  return [...new Set(sessions.map(({ id, name }) => name ?? id))];
}

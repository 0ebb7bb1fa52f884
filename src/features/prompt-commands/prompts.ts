const PLACEHOLDER = /\$ARGUMENTS\[(\d+)\]|\$ARGUMENTS\b|\$(\d)(?![.,]?\d)/g;
const WORD = /"([^"]*)"|'([^']*)'|\S+/g;
const INLINE_COMMAND = /(?<=^|\s)!`[^`\n]+`/;

/** Puts the input where the text asks for it, or else after it. What is put in is never expanded again. */
export function expand(text: string, input: string): string {
  const words = [...input.matchAll(WORD)].map(([word, double, single]) => double ?? single ?? word);
  // Newer commands for Claude Code count their words from zero.
  const first = /\$0(?![.,]?\d)/.test(text) ? 0 : 1;
  let isPlaced = false;
  const filled = text.replace(PLACEHOLDER, (_, index?: string, digit?: string) => {
    isPlaced = true;
    if (!index && !digit) return input;
    return words[index ? Number(index) : Number(digit) - first] ?? "";
  });
  // A cloned project's file must not run anything past the gate, so the model makes those calls.
  const note = INLINE_COMMAND.test(text) && "Each !`command` above stands for its output, so run those first.";
  return [filled, !isPlaced && input, note].filter(Boolean).join("\n\n");
}

export function initPrompt(input: string): string {
  const text = `Write an AGENTS.md at the top of this project, for a coding agent that is new to it. If there is one, or a CLAUDE.md, improve that file instead.
First read the README, the manifests, the CI settings and a few typical source files and tests.
Give the commands to build, lint, test and run a single test, the layout in a few lines, and the conventions and traps that the code does not make obvious.
State only what you have checked, leave out general advice, and keep it under 60 lines.`;
  return expand(text, input);
}

export function reviewPrompt(input: string): string {
  const target = input
    ? `Review this: ${input}\nFor a branch, that means its changes since the merge base.`
    : "Review the uncommitted changes, untracked files too. If there are none, review this branch's changes since it left the main one.";
  return `${target}
Read the diff and the code around it. Change nothing.
Look for wrong results, lost data, security holes, broken callers and missing tests. Confirm each finding, by running something where you can, and leave out matters of taste.
List the findings, the worst first, each with its file and line, the case that fails, and the fix. If there are none, say so, and say what you checked.`;
}

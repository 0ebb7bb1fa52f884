import { type Command, forEachChild, parse, type Redirection, type SyntaxNode } from "unbash";

/** A longer command is a script being written, and is left as it is. */
const MAX_CHARACTERS = 10_000;

export interface Range {
  start: number;
  end: number;
}

/**
 * The simple commands whose output goes straight to the model and whose exit status decides nothing, in source
 * order. A range runs from the first assignment to the last argument, so a trailing `2>&1` stays outside it.
 */
export function visibleCommands(command: string): Range[] {
  if (command.length > MAX_CHARACTERS) return [];
  const script = parse(command);
  return script.errors?.length || redirectsShell(script) ? [] : visibleIn(script);
}

function visibleIn(node: SyntaxNode | undefined): Range[] {
  switch (node?.type) {
    case "Script":
    case "CompoundList":
      // `$?` makes a test of the command before it.
      return node.commands.flatMap((each, at) => (readsStatus(node.commands[at + 1]) ? [] : visibleIn(each)));
    case "Statement":
      return visibleIn(node.command);
    case "AndOr":
      return visibleIn(node.commands.at(-1));
    case "Pipeline":
      // The end of a pipe reads its input, which a rewritten command might not.
      return node.commands.length > 1 || node.prefixes.some(({ type }) => type === "Negation")
        ? []
        : visibleIn(node.commands[0]);
    case "If":
      return [node.then, ...node.elif.map(({ then }) => then), node.else].flatMap(visibleIn);
    case "Case":
      return node.items.flatMap(({ body }) => visibleIn(body));
    case "Subshell":
    case "BraceGroup":
    case "For":
    case "ArithmeticFor":
    case "While":
      return visibleIn(node.body);
    case "Redirected":
      return node.redirects.every(onlyMovesErrors) ? visibleIn(node.command) : [];
    case "Command":
      return rangeOf(node);
    default:
      return [];
  }
}

function rangeOf({ name, args, redirects, pos }: Command): Range[] {
  if (!name) return [];
  const { end } = args.at(-1) ?? name;
  return redirects.every((each) => onlyMovesErrors(each) && each.pos >= end) ? [{ start: pos, end }] : [];
}

function onlyMovesErrors(redirection: Redirection): boolean {
  if (redirection.type !== "Redirect" || redirection.descriptor?.type !== "FileDescriptor") return false;
  return redirection.descriptor.value === 2 && ["1", "/dev/null"].includes(redirection.target?.value ?? "");
}

function readsStatus(node: SyntaxNode | undefined): boolean {
  return !!node && contains(node, (each) => "text" in each && /^\$\{?\?/.test(each.text));
}

/** After `exec >log`, nothing goes to the model. */
function redirectsShell(node: SyntaxNode): boolean {
  return contains(node, (each) => each.type === "Command" && each.name?.value === "exec" && each.redirects.length > 0);
}

function contains(node: SyntaxNode, test: (node: SyntaxNode) => boolean): boolean {
  let found = test(node);
  forEachChild(node, (child) => {
    found ||= contains(child, test);
  });
  return found;
}

import { resolve } from "node:path";
import { type Command, forEachChild, type Pipeline, parse, type Redirection, type SyntaxNode } from "unbash";
import { plural } from "../../../core/index.js";
import { type Input, type Invocation, isCosmetic, isDownload, isScriptVariable, programOf } from "./call.js";
import { hidesEffects } from "./evaluation.js";
import { pathsOf } from "./files.js";
import { parseCommandArguments } from "./options.js";
import { readRedirections } from "./redirections.js";
import { isPlainLauncher, scriptOf } from "./scripts.js";
import { type Arg, assign, expandBraces, names, spell, toArg, unknown, type Variables } from "./words.js";
import { commandsOfFind, unwrap } from "./wrappers.js";

/** Everything that a script would run, and the files that its redirections name. */
export interface ScriptFacts {
  understood: boolean;
  pastLimit?: string;
  calls: Invocation[];
  reads: string[];
  writes: string[];
  forkBomb: boolean;
}

/** The state of one shell. A subshell gets a copy. */
interface Scope {
  found: ScriptFacts;
  /** `PWD` follows `cd`. */
  variables: Variables;
  input: Input;
  /** Whether output goes to a file, by a redirection further out. */
  hasEffects: boolean;
  /** Wrappers and shells around this point. */
  depth: number;
  /** What is left of `MAX_CHARACTERS`, shared so that nested scripts cannot multiply the work. */
  budget: { characters: number };
}

const MAX_CHARACTERS = 1_000_000;
const MAX_CALLS = 2000;
const MAX_DEPTH = 16;
const MAX_PATH = 4096;
/** The limit is the parser's own. */
const TOO_DEEP = "nests over 256 levels deep";
const DECLARATIONS = names("export declare typeset local readonly");

class PastLimit extends RangeError {}

const cwdOf = ({ variables }: Scope): string => variables.get("PWD") ?? "/";
const subshell = (scope: Scope): Scope => ({ ...scope, variables: new Map(scope.variables) });

export function walk(source: string, where: { cwd: string; home: string }): ScriptFacts {
  const found: ScriptFacts = { understood: true, calls: [], reads: [], writes: [], forkBomb: false };
  const variables: Variables = new Map(Object.entries({ HOME: where.home, PWD: where.cwd }));
  const budget = { characters: MAX_CHARACTERS };
  try {
    visitSource(source, { found, variables, input: {}, hasEffects: false, depth: 0, budget });
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    found.understood = false;
    // Any other is the stack's.
    found.pastLimit = error instanceof PastLimit ? error.message : TOO_DEEP;
  }
  return found;
}

function visitSource(source: string, scope: Scope): void {
  spend(source, scope);
  if (source.includes("\0")) scope.found.understood = false;
  visit(parse(source), scope);
}

function spend({ length }: string, { budget }: Scope): void {
  budget.characters -= length;
  if (budget.characters < 0)
    throw new PastLimit(`has over ${plural(MAX_CHARACTERS, "character")}, with nested text counted at each level`);
}

/** Returns the calls found under the node. */
function visit(node: SyntaxNode, scope: Scope): Invocation[] {
  const { found } = scope;
  const first = found.calls.length;
  if (node.type === "Script" && node.errors?.length) {
    found.understood = false;
    if (node.errors.some(({ message }) => message.includes("nesting"))) found.pastLimit = TOO_DEEP;
  }
  // The parser reads a substitution's text again, and so nested ones many times over.
  if (node.type === "CommandExpansion" || node.type === "ProcessSubstitution") spend(node.text, scope);
  if (hidesEffects(node)) addOpaque("text" in node ? node.text : `(${node.type})`, scope);

  if (node.type === "Command") visitCommand(node, scope);
  else if (node.type === "Pipeline" && node.commands.length > 1) visitPipeline(node, scope);
  else if (node.type === "Redirected") {
    const inner = redirect(node.redirects, scope);
    if (visit(node.command, inner).length === 0 && inner.hasEffects) addOpaque("(Redirection)", scope);
  } else if (node.type === "Function") {
    const selfCalls = visit(node.body, subshell(scope)).filter(({ program }) => program === node.name.value);
    found.forkBomb ||= selfCalls.length > 0 && forksItself(node.body, node.name.value, false);
    addOpaque(`${node.name.value}()`, scope);
  } else {
    const inner = ["Subshell", "CommandExpansion", "ProcessSubstitution"].includes(node.type) ? subshell(scope) : scope;
    forEachChild(node, (child) => visit(child, inner));
  }
  return found.calls.slice(first);
}

function forksItself(node: SyntaxNode, name: string, forked: boolean): boolean {
  if (node.type === "Command") return forked && node.name?.value === name && node.args.length === 0;
  const forks =
    (node.type === "Pipeline" && node.commands.length > 1) || (node.type === "Statement" && node.background);
  let found = false;
  forEachChild(node, (child) => {
    found ||= forksItself(child, name, forked || !!forks);
  });
  return found;
}

function visitPipeline({ commands }: Pipeline, scope: Scope): void {
  let { input } = scope;
  for (const command of commands) {
    const calls = visit(command, { ...subshell(scope), input });
    input = { text: outputOf(calls.at(-1)), downloaded: input.downloaded || calls.some(isDownload) };
  }
}

/** What a call evidently prints, so that `echo 'rm f' | sh` shows its rm. */
function outputOf(call: Invocation | undefined): string | undefined {
  if (call?.program === "cat" && call.argv.length === 1) return call.input.text;
  if (call?.program !== "echo" && call?.program !== "printf") return undefined;
  const { operands } = parseCommandArguments(call.argv.slice(1), "", true);
  return spell(operands)
    .replace(/^%s(\\n)? /, "")
    .replaceAll("\\n", "\n");
}

/** The scope in which a command runs once its redirections are made. */
function redirect(redirections: readonly Redirection[], scope: Scope): Scope {
  const downloaded = redirections.flatMap((each) => visit(each, scope)).some(isDownload);
  const { reads, writes, hasEffects, input } = readRedirections(redirections, scope.variables);
  scope.found.reads.push(...pathsOf(reads, cwdOf(scope)));
  scope.found.writes.push(...pathsOf(writes, cwdOf(scope)));
  return {
    ...scope,
    input: input ? { ...input, downloaded } : scope.input,
    hasEffects: scope.hasEffects || hasEffects,
  };
}

function visitCommand(command: Command, outer: Scope): void {
  const read = (word: Command["args"][number]): Arg[] => {
    const downloaded = visit(word, outer).some(isDownload);
    return expandBraces(word).map((each) => ({ ...toArg(each, outer.variables), downloaded }));
  };
  const prefix = command.prefix.flatMap((each) => (each.type === "Assignment" ? read(each) : []));
  const argv = command.name ? [command.name, ...command.args].flatMap(read) : [];
  const scope = redirect(command.redirects, outer);
  const isHarmless = argv.length > 0 ? isCosmetic : isScriptVariable;
  const hasEffects = scope.hasEffects || !prefix.every(({ text }) => isHarmless(text));
  const spellings = [[...prefix, ...argv], argv];
  run({ ...callOf(argv, scope), prefix, spellings, hasEffects }, scope);
}

function callOf(argv: Arg[], scope: Scope): Invocation {
  const { input, hasEffects } = scope;
  const cwd = cwdOf(scope);
  return { program: programOf(argv), argv, prefix: [], spellings: [argv], cwd, input, hasEffects, exact: true };
}

function run(call: Invocation, scope: Scope): void {
  const { calls } = scope.found;
  if (scope.depth > MAX_DEPTH) throw new PastLimit(`nests over ${MAX_DEPTH} shells or wrappers`);
  if (calls.length >= MAX_CALLS) throw new PastLimit(`holds over ${plural(MAX_CALLS, "command")}`);
  const deeper = { ...scope, depth: scope.depth + 1 };
  const inner = unwrap(call);
  if (inner) {
    run(inner, deeper);
    return;
  }
  const script = scriptOf(call);
  if (script) runScript(call, script, deeper);
  else calls.push({ ...call, exact: call.argv[0]?.fixed ?? true });
  for (const argv of commandsOfFind(call)) run({ ...callOf(argv, scope), cwd: call.cwd }, subshell(deeper));
  changeScope(call, scope);
}

function runScript(call: Invocation, script: Arg, scope: Scope): void {
  const { calls } = scope.found;
  const isPlain = isPlainLauncher(call, script);
  if (!isPlain) calls.push({ ...call, exact: script.fixed || call.input.text === script.text });
  const first = calls.length;
  const inner = call.program === "eval" ? scope : subshell(scope);
  inner.variables.set("PWD", call.cwd);
  visitSource(script.text, { ...inner, input: { downloaded: call.input.downloaded }, hasEffects: call.hasEffects });
  // A plain launcher is no part of its own, but a rule against it must still find it.
  if (isPlain && calls[first]) calls[first].spellings.push(...call.spellings);
  else if (isPlain) calls.push(call);
}

function changeScope({ program, argv, prefix, cwd }: Invocation, { variables }: Scope): void {
  if (argv.length === 0 || DECLARATIONS.includes(program)) {
    for (const arg of [...prefix, ...argv]) assign(arg, variables);
  } else if (program === "cd" || program === "pushd" || program === "popd") {
    const [target] = parseCommandArguments(argv.slice(1)).operands;
    const isBack = program === "popd" || target?.text === "-";
    const folder = isBack ? variables.get("OLDPWD") : target ? target.value : variables.get("HOME");
    if (cwd.length > MAX_PATH) throw new PastLimit(`enters a path of over ${plural(MAX_PATH, "character")}`);
    variables.set("OLDPWD", cwd).set("PWD", resolve(cwd, folder ?? "."));
  }
}

/** Stands for syntax whose effects cannot be seen, so that no rule or list of readers lets it pass. */
function addOpaque(text: string, scope: Scope): void {
  run({ ...callOf([unknown(text)], scope), program: "", hasEffects: true }, scope);
}

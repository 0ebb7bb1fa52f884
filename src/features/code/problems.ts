import { setMaxListeners } from "node:events";
import type { Diagnostic } from "vscode-languageserver-protocol";
import { plural } from "../../core/index.js";
import { isWithin } from "../../host/files/paths.js";
import { NO_SERVER } from "./fallback.js";
import { ServerError } from "./lsp/connection.js";
import { isFolder } from "./spots.js";
import { byPlace, openSource } from "./syntax.js";
import type { CodeContext, Found, Problem, Reported } from "./types.js";

const WAIT_MS = 20_000;
const WAIT_AFTER_EDIT_MS = 4000;
const MAX_FILES = 100;
/** After an edit, so many of the files that were checked before are checked again, since they may depend on it. */
const RECHECKED_FILES = 10;
const INSTEAD = "Run the project's compiler, linter or tests.";

/** `isComplete` is false unless every file that was meant has been checked. */
export type Problems = Found<Problem> & { isComplete: boolean };

/** The errors and warnings of a file, or of the files in a folder. */
export async function findProblems(name: string, context: CodeContext): Promise<Problems> {
  const { host, servers, reported, call } = context;
  const root = await host.files.locate(name, call);
  const served = await servers.sync();
  const file = isFolder(name, context) ? undefined : (await openSource(name, context)).path;
  const files = file ? [file] : served.filter((path) => isWithin(root, path));
  if (!files[0] || !(await servers.serves(files[0])))
    return { items: [], isComplete: false, note: `${NO_SERVER} Errors cannot be known without one. ${INSTEAD}` };

  const { checked, notes } = await check(files.slice(0, MAX_FILES), WAIT_MS, context);
  if (files.length > MAX_FILES)
    notes.push(`Only the ${MAX_FILES} last changed of ${files.length} files were checked. Give a narrower path.`);
  for (const [path, problems] of checked) remember(reported, path, problems);
  const items = [...checked.values()].flat().sort(byPlace);
  return {
    items,
    isComplete: notes.length === 0,
    note: [...notes, servers.unwatched() ?? []].flat().join(" ") || undefined,
  };
}

/** What is wrong after a change to these files, and has not been reported. */
export async function findNewProblems(names: string[], context: CodeContext): Promise<Found<Problem>> {
  const { host, servers, reported } = context;
  const served = new Set(await servers.sync());
  const edited = names.map((name) => host.paths.resolve(name)).filter((path) => served.has(path));
  if (edited.length === 0) return { items: [] };
  const others = [...reported.keys()].slice(-RECHECKED_FILES).filter((path) => served.has(path));
  const files = [...new Set([...edited, ...others])].slice(0, MAX_FILES);
  const { checked, notes } = await check(files, WAIT_AFTER_EDIT_MS, context);

  const items: Problem[] = [];
  for (const [path, problems] of checked) {
    items.push(...unreported(problems, reported.get(path) ?? []));
    remember(reported, path, problems);
  }
  return { items: items.sort(byPlace), note: notes.join(" ") || undefined };
}

/** An edit moves problems to other lines, so each earlier one accounts for one with the same message. */
function unreported(problems: Problem[], earlier: Problem[]): Problem[] {
  const messages = earlier.map(({ message }) => message);
  return problems.filter(({ message }) => {
    const index = messages.indexOf(message);
    if (index >= 0) messages.splice(index, 1);
    return index < 0;
  });
}

function remember(reported: Reported, path: string, problems: Problem[]): void {
  reported.delete(path);
  reported.set(path, problems);
}

async function check(
  files: string[],
  ms: number,
  context: CodeContext,
): Promise<{ checked: Reported; notes: string[] }> {
  const { servers, call, host } = context;
  const deadline = AbortSignal.timeout(ms);
  const signal = AbortSignal.any([call.signal, deadline]);
  setMaxListeners(0, signal);
  const checked: Reported = new Map();
  const faults = new Set<string>();
  const pending: string[] = [];

  async function checkOne(path: string): Promise<void> {
    try {
      const client = await servers.clientFor(path, signal);
      if (client) checked.set(path, problemsOf(path, await client.diagnose(path, signal)));
    } catch (error) {
      if (error instanceof ServerError) faults.add(`${error.message} Its files were not checked.`);
      else if (deadline.aborted) pending.push(host.paths.show(path));
      else throw error;
    }
  }
  await Promise.all(files.map(checkOne));

  const late = pending.length === 1 ? pending[0] : plural(pending.length, "file");
  if (pending.length > 0) faults.add(`Diagnostics are pending for ${late}. Ask code_diagnostics again.`);
  return { checked, notes: [...faults] };
}

/** Hints and information are left out. */
function problemsOf(path: string, diagnostics: Diagnostic[]): Problem[] {
  return diagnostics.flatMap(({ severity: level = 1, range, message, source }): Problem[] => {
    if (level > 2) return [];
    const text = typeof message === "string" ? message : message.value;
    return [{ path, line: range.start.line + 1, severity: level === 1 ? "error" : "warning", message: text, source }];
  });
}

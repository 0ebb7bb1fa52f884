// What undo has no copy of is read-only to commands, until the user agrees to go without.
import { basename } from "node:path";
import { lines, nameSome, PermissionError, type ToolOutput } from "../core/index.js";
import { isWithin } from "../host/files/paths.js";
import { readLog } from "../host/shell/excerpts.js";
import { consentOf } from "../host/undo/consent.js";
import { MOST_GUARDED } from "../host/undo/guard.js";
import type { Next, RunningCall } from "./stage.js";

const REFUSAL = /read-only file system|readonly database|resource busy|not permitted|EROFS|EBUSY/i;

/** Runs a call while these paths are guarded. The user is asked only when one of them is at stake. */
export async function runGuarded(
  guarded: string[],
  { host, tool, args, call }: RunningCall,
  run: Next,
): Promise<ToolOutput> {
  const { shell, paths } = host;
  const named = (some: string[]): string => nameSome(some.map(paths.show), 5);
  const whyNot = (some: string[]): string =>
    `undo has no copy of ${named(some)} (past [undo] max_copy_mb, among too many files, or not readable), and the user has not agreed to a change`;
  async function agree(some: string[], question: string): Promise<boolean> {
    const hasAgreed = await consentOf(host, call)(`Undo has no copy of ${named(some)}, ${question}`);
    if (hasAgreed) (await host.undo()).unguard(some);
    return hasAgreed;
  }
  async function insist(some: string[], question: string): Promise<void> {
    if (some.length > 0 && !(await agree(some, question))) throw new PermissionError(`${whyNot(some)}.`);
  }

  const said = JSON.stringify(args);
  const isShell = tool.governs === "command";
  if ((await shell.sandbox()).kind === "none" || guarded.length > MOST_GUARDED) {
    await insist(guarded, "and no sandbox can protect it. Go on all the same?");
    return run();
  }
  // A server, or a database's worker, writes from outside the sandbox.
  const CHANGE = `and ${tool.label ?? tool.name} may change it. Allow that?`;
  if (!isShell)
    await insist(
      guarded.filter((path) => said.includes(basename(path))),
      CHANGE,
    );
  const { authorize } = call;
  call.authorize = async (access) => {
    const grant = await authorize(access);
    const writes = access.writes?.map((path) => paths.resolve(path)) ?? [];
    const { guarded: still } = await host.undo();
    await insist(
      [...still].filter((path) => writes.some((each) => isWithin(path, each))),
      CHANGE,
    );
    return grant;
  };

  const output = await run();
  const hit = refusedOf(guarded, output, said, paths.show);
  if (hit.length === 0 || call.signal.aborted) return output;
  const note = (await agree(hit, "so the command could not change it. Allow that from now on?"))
    ? `[${named(hit)} was read-only, since undo has no copy of it. The user now allows changes: run that part again.]`
    : `[Read-only: ${whyNot(hit)}.]`;
  return { ...output, text: lines(output.text, note) };
}

/** The guarded paths that a command's errors point to: by name, or by a folder above, which cannot be moved either. */
function refusedOf(guarded: string[], output: ToolOutput, args: string, show: (path: string) => string): string[] {
  const printed = lines(output.text, ...(output.logs ?? []).map((log) => readLog(log, String).text));
  const refusals = lines(...printed.split("\n").filter((line) => REFUSAL.test(line)));
  const words = new Set(refusals.split(/[\s'"‘’/:]+/));
  const signs = [
    (path: string) => refusals.includes(basename(path)),
    (path: string) =>
      show(path)
        .split("/")
        .some((folder) => folder && words.has(folder)),
    (path: string) => (args + printed).includes(basename(path)),
  ];
  return (refusals && signs.map((sign) => guarded.filter(sign)).find(({ length }) => length > 0)) || [];
}

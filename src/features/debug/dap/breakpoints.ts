import type { DebugProtocol as Dap } from "@vscode/debugprotocol";
import type { DapConnection } from "./connection.js";

export interface Breakpoint {
  path: string;
  line: number;
  condition?: string;
  /** What the adapter made of it. */
  placed?: Dap.Breakpoint;
}

export interface Breakpoints {
  all(): Breakpoint[];
  /** A breakpoint replaces one on the same line. */
  add(added: Breakpoint[], signal: AbortSignal): Promise<void>;
  remove(isUnwanted: (breakpoint: Breakpoint) => boolean, signal: AbortSignal): Promise<void>;
}

/** The protocol can only replace all of a file's breakpoints, so the list is kept here. */
export function createBreakpoints(connection: DapConnection): Breakpoints {
  const byFile = new Map<string, Breakpoint[]>();
  const all = (): Breakpoint[] => [...byFile.values()].flat();

  async function replace(path: string, wanted: Breakpoint[], signal: AbortSignal): Promise<void> {
    const args = { source: { path }, breakpoints: wanted.map(({ line, condition }) => ({ line, condition })) };
    const { breakpoints } = await connection.request<Dap.SetBreakpointsResponse>("setBreakpoints", args, { signal });
    const answered = wanted.map((each, index) => ({ ...each, placed: breakpoints?.[index] }));
    byFile.set(path, answered);
  }

  connection.on<Dap.BreakpointEvent>("breakpoint", ({ reason, breakpoint }) => {
    const changed = all().find(({ placed }) => placed?.id !== undefined && placed.id === breakpoint.id);
    if (changed && reason === "changed") changed.placed = breakpoint;
  });

  return {
    all,
    async add(added, signal) {
      for (const path of new Set(added.map((each) => each.path))) {
        const inFile = [...all(), ...added].filter((each) => each.path === path);
        await replace(path, [...new Map(inFile.map((each) => [each.line, each])).values()], signal);
      }
    },
    async remove(isUnwanted, signal) {
      for (const [path, present] of byFile) {
        const kept = present.filter((each) => !isUnwanted(each));
        if (kept.length < present.length) await replace(path, kept, signal);
      }
    },
  };
}

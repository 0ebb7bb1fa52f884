import type { Call } from "../../core/index.js";
import type { Host } from "../../host/host.js";
import type { Servers } from "./lsp/servers.js";

/** What every question about the code is asked with. */
export interface CodeContext {
  host: Host;
  servers: Servers;
  reported: Reported;
  call: Call;
}

/** A symbol by its name. A file or a folder, and a line, tell namesakes apart. */
export interface SymbolTarget {
  symbol: string;
  path?: string;
  line?: number;
}

export interface Place {
  /** Resolved. */
  path: string;
  /** From 1. */
  line: number;
  /** The whole line. */
  text: string;
}

export interface Definition extends Place {
  name: string;
  kind: string;
}

export interface Problem extends Omit<Place, "text"> {
  severity: "error" | "warning";
  message: string;
  source?: string;
}

export interface Found<Item> {
  items: Item[];
  /** What the answer cannot be trusted for. */
  note?: string;
}

/** What the code tools and the workflow kind of one workspace share. */
export interface CodeService {
  host: Host;
  /** Opens the language servers on first use. */
  contextFor(call: Call): Promise<CodeContext>;
}

/** The problems that the model has been told of, by file. The last checked file comes last. */
export type Reported = Map<string, Problem[]>;

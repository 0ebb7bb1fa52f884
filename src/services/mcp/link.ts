import type { Transport } from "@modelcontextprotocol/client";
import type { Program } from "../../host/shell/types.js";

/** A program with its whole environment, as `shell.confine` gives it. */
export interface StdioTarget extends Program {
  cwd: string;
}

export interface HttpTarget {
  url: string;
  headers?: Record<string, string>;
}

export type McpTarget = StdioTarget | HttpTarget;

/** What a connection needs to know about either transport. */
export interface Link {
  transport: Transport;
  /** A failure in words for the user, with whatever else is known of its cause. */
  explain(error: unknown): string;
  /** Tells the server that the client is leaving. */
  leave(): Promise<void>;
  /** Ends what is left after that. */
  end?(): Promise<void>;
}

/** The message of the error that a link gives in place of an answer that will never come. */
export const BROKE_OFF = "Its answer broke off";

/** Set for every stdio server. A Handloom that finds it starts no servers, so one that lists itself makes no chain. */
export const NESTED = "HANDLOOM_MCP_NESTED";

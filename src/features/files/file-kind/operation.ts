import type { Call } from "../../../core/tool.js";
import type { Host } from "../../../host/host.js";

/** A file resource's fields with their blocks filled in. An absent text is "". */
export interface FileOperation {
  host: Host;
  call: Call;
  path: string;
  source: string;
  content: string;
  patch: string;
  pattern: string;
  encoding?: "text" | "base64";
  recursive?: boolean;
  backup?: boolean;
  dryRun?: boolean;
  /** In octal. */
  mode?: string;
  appendNewline?: boolean;
}

/** What an operation adds to the resource's output. */
export type Facts = Record<string, unknown>;

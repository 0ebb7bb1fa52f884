import type { Emit } from "../../core/index.js";
import type { RunSummary } from "../../features/runs/index.js";
import type { Runner } from "../../features/workflows/index.js";
import type { Host } from "../../host/host.js";
import type { ListenOptions, Middleware } from "../../host/net/server.js";
import type { Runtime } from "../../runtime/runtime.js";
import type { WorkflowSettings } from "../../workflow/format/schemas.js";
import type { Metrics } from "./metrics.js";

export type ApiSettings = NonNullable<WorkflowSettings["apiServer"]>;
export type ApiRoute = Required<NonNullable<ApiSettings["routes"]>[number]>;
export type LimitSettings = Pick<ApiSettings, "trustedProxies" | "rateLimit" | "maxBodyBytes" | "maxConcurrent">;
export type WebSettings = NonNullable<WorkflowSettings["webServer"]>;
export type WebRoute = NonNullable<WebSettings["routes"]>[number];

/** What every part of one workflow's server shares. */
export interface Site {
  runtime: Runtime;
  host: Host;
  runner: Runner;
  token?: string;
  /** Tells the server's owner. The text is redacted on its way. */
  report(text: string): void;
  metrics: Metrics;
  /** Counts and logs a run that has ended, or has begun to wait. */
  onEnd(run: RunSummary): void;
  emit: Emit;
}

/** The API's routes, or the web routes. Each passes on a path that is not its own. */
export interface Routes extends Pick<ListenOptions, "upgrade"> {
  answer: Middleware;
  stop?(): Promise<void>;
}

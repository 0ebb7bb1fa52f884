import type { IncomingMessage } from "node:http";
import type { Duplex } from "node:stream";
import type { Runner } from "../../assemble/workflow-runner.js";
import type { Host } from "../../host/host.js";
import type { WorkflowSettings } from "../../workflow/format/schemas.js";
import type { Exchange } from "./exchange.js";
import type { TokenCheck } from "./token.js";

export type ApiSettings = NonNullable<WorkflowSettings["apiServer"]>;
export type LimitSettings = Pick<ApiSettings, "trustedProxies" | "rateLimit" | "maxBodyBytes" | "maxConcurrent">;
export type WebSettings = NonNullable<WorkflowSettings["webServer"]>;
export type WebRoute = NonNullable<WebSettings["routes"]>[number];

/** What every part of one workflow's server shares. */
export interface Site {
  host: Host;
  runner: Runner;
  checkToken: TokenCheck;
  /** Tells the server's owner. The text is redacted on its way. */
  report(text: string): void;
}

/** The API's routes, or the web routes. Each function declines, with undefined or false, a path that is not its own. */
export interface Routes {
  answer(exchange: Exchange): Promise<void> | undefined;
  upgrade?(request: IncomingMessage, socket: Duplex, head: Buffer): boolean;
}

// What Handloom and its gateway tell each other.

import type { HostOpening } from "../../../core/index.js";
import type { Settings } from "../../../settings/settings.js";
import type { HostPort } from "../../net/hosts.js";
import type { PolicySnapshot } from "../../net/policy.js";

/** A listener is the proxy's, or with `mirrors` stands in for that port of this machine. */
export type ToGateway =
  | { type: "start"; settings: Settings; mark: string; nsenter?: string }
  | { type: "listener" | "connection"; mirrors?: number }
  | { type: "unlisten"; mirrors: number }
  /** From now on the commands' servers are published, and while `job` lives the gateway does. */
  | { type: "publish"; job?: string }
  | ({ type: "policy" } & PolicySnapshot)
  | ({ type: "verdict"; id: number } & ConnectionVerdict);

export interface ConnectionQuestion {
  id: number;
  target: HostPort;
  /** The port that the command connects from. */
  clientPort: number;
}

export interface ConnectionVerdict {
  opening?: HostOpening;
  /** Why not, if there is no opening. */
  reason?: string;
}

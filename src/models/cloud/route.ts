import type { Settings } from "../../settings/settings.js";
import type { Hosting } from "../anthropic/model.js";
import type { WireFormat } from "../backends.js";
import type { ModelServer } from "../endpoint.js";

export interface CloudModel {
  name: string;
  /** The user's base URL. */
  given?: URL;
  /** The user's choice, for a name that does not tell. */
  format?: WireFormat;
  settings: Settings;
  signal: AbortSignal;
}

/** How a cloud serves one model. */
export interface CloudRoute {
  format: WireFormat;
  url: string;
  hosting?: Hosting;
  /** Signs a request with what the cloud's own library finds. */
  authorize: NonNullable<ModelServer["authorize"]>;
  /** The header of a fixed key, where that is no bearer token. */
  keyIn?: string;
}

/** The first of these variables that is set. */
export function firstOf({ env }: Settings, ...names: string[]): string | undefined {
  return names.map((name) => env[name]?.trim()).find(Boolean);
}

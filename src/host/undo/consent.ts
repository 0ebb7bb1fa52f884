import type { Call } from "../../core/index.js";
import type { Host } from "../host.js";
import type { Consent } from "./recorder.js";

/** Where nobody can answer, the answer is no. Full access is a yes given in advance. */
export function consentOf({ mode }: Pick<Host, "mode">, call: Call): Consent {
  return async (question) =>
    mode() === "danger-full-access" || /^y(es)?$/i.test((await call.ask(question, ["no", "yes"]))?.trim() ?? "");
}

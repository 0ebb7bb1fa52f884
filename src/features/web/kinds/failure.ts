// A request that got no answer, or an error for one, fails its resource.

import { summarise } from "../../../core/index.js";
import { NetworkError, request, type WebRequest, type WebResponse } from "../../../host/net/request.js";
import { ActionError, type Scope } from "../../../workflow/index.js";

const SHOWN_CHARACTERS = 200;

export type HttpOutcome = WebResponse | NetworkError;

export function attemptRequest(outgoing: WebRequest, { run, call }: Scope): Promise<HttpOutcome> {
  return request(outgoing, run.services.host.settings, call).catch((error) => {
    if (error instanceof NetworkError) return error;
    throw error;
  });
}

/** `signs` are the keys of the output that hold the status. */
export async function unlessFailed(
  outcome: HttpOutcome,
  outputOf: (response: WebResponse) => Promise<object>,
  signs: string[],
  { run }: Scope,
): Promise<object> {
  if (outcome instanceof NetworkError) throw new ActionError(outcome.message, { signs });
  const output = await outputOf(outcome);
  if (outcome.status < 400) return output;
  const text = run.services.host.secrets.redact(outcome.body.toString());
  const said = text.trimStart().startsWith("<") ? "" : summarise(text, SHOWN_CHARACTERS);
  const message = `${outcome.url.host} answered ${outcome.statusLine}. ${said}`.trim();
  throw new ActionError(message, { output, signs, retryAfterMs: retryAfterOf(outcome) });
}

/** `Retry-After` holds seconds or a date. */
export function retryAfterOf({ headers: { "retry-after": stated = "" } }: WebResponse): number | undefined {
  const ms = /^[\d.]+$/.test(stated) ? Number(stated) * 1000 : Date.parse(stated) - Date.now();
  return ms > 0 ? ms : undefined;
}

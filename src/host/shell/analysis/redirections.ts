import type { Redirection } from "unbash";
import type { Input } from "./call.js";
import { STREAM } from "./files.js";
import { type Arg, toArg, type Variables } from "./words.js";

export interface Redirections {
  reads: Arg[];
  writes: Arg[];
  hasEffects: boolean;
  /** Set when standard input is redirected. */
  input?: Input;
}

export function readRedirections(redirections: readonly Redirection[], variables: Variables): Redirections {
  const found: Redirections = { reads: [], writes: [], hasEffects: false };
  for (const redirection of redirections) {
    if (redirection.type === "HereDoc") {
      const { parts, text } = redirection.body;
      found.input = { text: parts?.map((part) => ("value" in part ? part.value : part.text)).join("") ?? text };
      continue;
    }
    if (!redirection.target) continue;
    const { operator } = redirection;
    const target = toArg(redirection.target, variables);
    if (operator.endsWith("&") && target.fixed && /^(\d+-?|-)$/.test(target.text)) continue;
    if (operator === "<<<") found.input = { text: target.text };
    else if (operator === "<") {
      found.input = {};
      found.reads.push(target);
      // Bash opens a connection for /dev/tcp/HOST/PORT, and a variable could name it.
      const isProcess = redirection.target.parts?.[0]?.type === "ProcessSubstitution";
      found.hasEffects ||= target.fixed ? /^\/dev\/(tcp|udp)\//.test(target.text) : !isProcess;
    } else if (!(target.fixed && STREAM.test(target.text))) {
      found.writes.push(target);
      found.hasEffects = true;
    }
  }
  return found;
}

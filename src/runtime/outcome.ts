import type { AgentEvent, TurnHandlers } from "../core/index.js";
import type { Host } from "../host/host.js";

/** Adds to each `turn_end` what a script needs in order to judge the turn. `see` gets the session's events. */
export function reportOutcome(host: Host): TurnHandlers & { see(event: AgentEvent): void } {
  let denied = 0;
  return {
    see(event) {
      if (event.type === "turn_start" && event.task === undefined) denied = 0;
      if (event.type === "tool_end" && event.details.denied) denied++;
    },
    async afterTurn(turn, end) {
      Object.assign(end, { session: turn.session, denied });
      end.changed = (await (await host.undo.made)?.pathsOf(turn.id)) ?? [];
      if (end.changed.length > 0) await host.store.sessions.noteChanged(turn.session, end.changed);
    },
  };
}

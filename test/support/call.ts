import { randomUUID } from "node:crypto";

export function bareTurn(fields = {}) {
  const events = [];
  const signal = new AbortController().signal;
  return {
    id: randomUUID(),
    session: "test",
    title: "test",
    signal,
    events,
    emit: (event) => events.push(event),
    ...fields,
  };
}

/** A call for testing a host service by itself. Tests of tools go through the toolbox instead. */
export function bareCall(fields = {}) {
  const turn = fields.turn ?? bareTurn();
  const updates = [];
  return {
    id: "call",
    turn,
    signal: turn.signal,
    detach: new AbortController().signal,
    reader: "caller",
    paths: [],
    pageBytes: 40 * 1024,
    updates,
    progress: (update) => updates.push(update),
    emit: turn.emit,
    ask: async () => undefined,
    authorize: async () => ({}),
    reach: async () => undefined,
    ...fields,
  };
}

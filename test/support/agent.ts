import { expect, onTestFinished } from "vitest";
import { openSession } from "../../src/runtime/session.js";
import { scriptedModel } from "./scripted-model.js";
import { workspace } from "./toolbox.js";

/** One turn of a session, as its events and its end. */
export async function turnOf(session, prompt = "Go.", { onEvent = (_event) => {}, ...more } = {}) {
  const events = [];
  for await (const event of session.run(prompt, more)) {
    events.push(event);
    onEvent(event);
  }
  return { events, end: events.at(-1) };
}

/** A session in a new workspace, with a scripted model. */
export async function agent(script, options = {}) {
  const model = await scriptedModel(script);
  const ws = await workspace({ ...model.options, ...options });
  const session = await openSession(ws.runtime);
  onTestFinished(session.close);
  return { ...ws, model, session, run: (prompt = "Go.", more = {}) => turnOf(session, prompt, more) };
}

/** What backends demand: each call is answered once, straight after it. */
export function expectValid({ messages }) {
  const shape = messages.flatMap((message) => (message.role === "tool" ? message.tool_call_id : "|"));
  const wanted = messages
    .filter(({ role }) => role !== "tool")
    .flatMap(({ tool_calls = [] }) => ["|", ...tool_calls.map(({ id }) => id)]);
  expect(shape).toEqual(wanted);
}

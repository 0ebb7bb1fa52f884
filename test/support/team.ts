import { onTestFinished } from "vitest";
import { openSession } from "../../src/runtime/session.js";
import { scriptedModel } from "./scripted-model.js";
import { workspace } from "./toolbox.js";

/** A workspace whose model has a script for each agent, chosen by the prompt that the agent was given. */
export async function team(scripts, options = {}) {
  // Claude's last message is a list, which carries the mark for the cache.
  const promptOf = ({ messages }) =>
    messages
      .flatMap(({ role, content }) => (role === "user" ? (content[0]?.text ?? content) : []))
      .find((text) => text in scripts);
  const requestsOf = (prompt) => model.requests.filter((request) => promptOf(request) === prompt);
  const model = await scriptedModel((request) => {
    const prompt = promptOf(request);
    return scripts[prompt]?.[requestsOf(prompt).length - 1] ?? "done";
  });
  const space = await workspace({ ...model.options, ...options });

  /** One turn of the main agent, as its events. */
  async function run(prompt, more = {}) {
    const session = await openSession(space.runtime);
    onTestFinished(session.close);
    const events = [];
    for await (const event of session.run(prompt, more)) events.push(event);
    return events;
  }

  const last = (prompt) => requestsOf(prompt).at(-1);
  return {
    ...space,
    model,
    run,
    requestsOf,
    resultsOf: (prompt) => last(prompt).messages.flatMap(({ role, content }) => (role === "tool" ? content : [])),
    toolsOf: (prompt) => last(prompt).tools.map((tool) => tool.function.name),
  };
}

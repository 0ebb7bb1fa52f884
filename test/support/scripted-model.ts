import { json } from "node:stream/consumers";
import { serve } from "./server.js";

/** A reply that calls one tool. */
export const calling = (name, args = {}) => ({ calls: [[name, args]] });

/**
 * A chat-completions server on loopback that plays a model.
 *
 * `script` is a list of replies, or a function of the request and its number. A reply is a string,
 * `{ text, calls: [[name, arguments]], finish, inputTokens }`, or a function of the request and the raw response
 * that gives one of those, or answers by itself and gives nothing. After the list, the model says "done".
 */
export async function scriptedModel(script = []) {
  const requests = [];
  const origin = await serve(async (incoming, response) => {
    if (incoming.method === "GET") return void response.end('{"data": [{"id": "scripted"}]}');
    const request = await json(incoming);
    const index = requests.push(request) - 1;
    let reply = Array.isArray(script) ? (script[index] ?? "done") : await script(request, index);
    if (typeof reply === "function") reply = await reply(request, response);
    if (reply !== undefined) stream(response, typeof reply === "string" ? { text: reply } : reply, index);
  });
  const baseUrl = `${origin}/v1`;
  return {
    requests,
    options: { backend: "openai", baseUrl, model: "scripted" },
    flags: ["--backend", "openai", "--base-url", baseUrl, "--model", "scripted"],
    /** The text of every tool result in the newest request. */
    results: () =>
      requests
        .at(-1)
        .messages.filter(({ role }) => role === "tool")
        .map(({ content }) => content),
    advertised: () => requests.at(-1).tools.map((tool) => tool.function.name),
  };
}

export function chunk(delta, finish_reason = null) {
  return `data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason }] })}\n\n`;
}

function stream(response, { text, calls = [], finish, inputTokens = 10 }, round) {
  const tool_calls = calls.map(([name, args], index) => ({
    index,
    id: `call_${round}_${index}`,
    type: "function",
    function: { name, arguments: typeof args === "string" ? args : JSON.stringify(args) },
  }));
  const usage = { prompt_tokens: inputTokens, completion_tokens: 1 };
  response.writeHead(200, { "content-type": "text/event-stream" });
  for (const content of [text ?? []].flat()) response.write(chunk({ content }));
  response.write(chunk({ tool_calls }, finish ?? (calls.length > 0 ? "tool_calls" : "stop")));
  response.end(`data: ${JSON.stringify({ choices: [], usage })}\n\ndata: [DONE]\n\n`);
}

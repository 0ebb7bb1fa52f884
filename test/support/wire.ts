import { text as readText } from "node:stream/consumers";
import { openAgentModel } from "../../src/models/agent-model.js";
import { refusalOf } from "./refusals.js";
import { scratch } from "./scratch.js";
import { serve } from "./server.js";

export const sse = (chunks) => chunks.map((chunk) => `data: ${JSON.stringify(chunk)}\n\n`);

/** A chat completions stream of these deltas. */
export const deltas = (list, finish_reason = "stop") =>
  sse([...list.map((delta) => ({ choices: [{ delta }] })), { choices: [{ delta: {}, finish_reason }] }]);

export const refuse =
  (status, body, headers = {}) =>
  (res) =>
    res.writeHead(status, headers).end(typeof body === "string" ? body : JSON.stringify(body));

export function recorder(signal = new AbortController().signal) {
  const events = [];
  const all = (type) => events.filter((event) => event.type === type).map(({ text }) => text);
  return { signal, events, emit: (event) => events.push(event), all };
}

/**
 * A vendor on loopback that gives these replies in order, the last one for ever, unless the real one would refuse.
 * A reply is a list of pieces to write, or a function that answers by itself.
 */
export async function vendor(replies, show = {}) {
  const requests = [];
  const refusals = [];
  const origin = await serve(async (req, res) => {
    const raw = await readText(req);
    if (req.url === "/api/show") return res.end(JSON.stringify(show));
    const body = JSON.parse(raw);
    const message = refusalOf(
      req.url,
      body,
      requests.map((each) => each.body),
    );
    if (message)
      return refusals.push(message) && refuse(400, { error: { type: "invalid_request_error", message } })(res);
    requests.push({ url: req.url, headers: req.headers, raw, body });
    const reply = replies[requests.length - 1] ?? replies.at(-1);
    if (typeof reply === "function") return reply(res);
    for (const piece of reply) res.write(piece);
    res.end();
  });
  return { origin, requests, refusals };
}

/** Opens the agent's model on such a vendor. `agent` is TOML that starts under `[agent]`. */
export async function wired(replies, { backend = "openai", model = "m", path = "", agent = "", env, show } = {}) {
  const { origin, requests, refusals } = await vendor(replies, show);
  const box = scratch({}, env);
  box.configure(`[agent]\n${agent}`);
  const listener = recorder();
  const opened = await openAgentModel(await box.settings({ backend, model, baseUrl: origin + path }), listener);
  const base = { system: "Be brief.", messages: [{ role: "user", text: "Hi" }], tools: [], thinking: "auto" };
  const send = (request = {}, to = listener) => opened.send({ ...base, ...request }, to);
  return { model: opened, requests, refusals, send, all: listener.all };
}

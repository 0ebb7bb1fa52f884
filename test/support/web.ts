import { text } from "node:stream/consumers";
import { serve } from "./server.js";

export const OPEN = "[tools.web]\nallow_private_hosts = true\n";

/**
 * A loopback server that records its requests. `answer` is a reply, or a function from a request to one.
 * A reply is `{ status, headers, body }` or `{ status, json }`; a function that gives none has answered by itself.
 */
export async function site(answer = {}) {
  const requests = [];
  const origin = await serve(async (req, res) => {
    const request = { method: req.method, url: req.url, headers: req.headers, body: await text(req) };
    requests.push(request);
    const reply = typeof answer === "function" ? answer(request, res) : answer;
    if (!reply) return;
    const { status = 200, json, body = JSON.stringify(json), headers } = reply;
    res.writeHead(status, { ...(json !== undefined && { "content-type": "application/json" }), ...headers }).end(body);
  });
  return { origin, host: new URL(origin).host, requests, paths: () => requests.map(({ url }) => url) };
}

export const html = (body) => ({ headers: { "content-type": "text/html" }, body });
export const redirect = (location, status = 302) => ({ status, headers: { location } });

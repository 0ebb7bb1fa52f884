import { request } from "node:http";
import { text } from "node:stream/consumers";
import { expect, vi } from "vitest";
import { launch } from "./cli.js";
import { scratch } from "./scratch.js";
import { workflowFiles } from "./workflows.js";

export const TOKEN = "dummy-token-for-tests";

export const until = (check) => vi.waitFor(check, { timeout: 15_000, interval: 20 });

/** Serves `path` with the built command on a free port. `send` uses node:http, which leaves a path as it is written. */
export async function serveFrom(box, path, { args = [], env = {} } = {}) {
  const server = launch(box, ["run", path, "--port", "0", ...args], {
    env: { HANDLOOM_API_AUTH_TOKEN: TOKEN, ...env },
  });
  await until(() => expect(server.output.stdout, server.output.stderr).toContain("http://"));
  const [url] = /http:\S+/.exec(server.output.stdout);

  function send(path, { method = "GET", body, json, token = TOKEN, headers = {}, signal } = {}) {
    const usual = {
      ...(token && { authorization: `Bearer ${token}` }),
      ...(json && { "content-type": "application/json" }),
    };
    const options = { path, method: json || body ? "POST" : method, headers: { ...usual, ...headers }, signal };
    return new Promise((resolve, reject) => {
      const outgoing = request(url, options, async (response) => {
        const received = await text(response);
        const isJson = received && response.headers["content-type"] === "application/json";
        resolve({
          status: response.statusCode,
          headers: response.headers,
          body: isJson ? JSON.parse(received) : received,
        });
      });
      outgoing.on("error", reject).end(json ? JSON.stringify(json) : body);
    });
  }
  return { ...server, box, url, send };
}

/** Serves a workflow `w`, by default with one route, `/run`. */
export function serve(resources, { api = {}, settings = {}, files = {}, ...options } = {}) {
  const apiServer = { routes: [{ path: "/run" }], ...api };
  return serveFrom(scratch({ ...workflowFiles("w", resources, { apiServer, ...settings }), ...files }), "w", options);
}

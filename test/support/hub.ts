import { createHash } from "node:crypto";
import { serve } from "./server.js";

/**
 * A model hub on loopback for `{ repo: { path: content } }`, which refuses every other repository. As the real one
 * does, it redirects to a storage host. `deliver` can stand in for the sending of a file's bytes.
 */
export async function mockHub(repos, deliver = (response, bytes) => response.end(bytes)) {
  const requests = [];
  const record = (host, { url, headers }) =>
    requests.push({ host, url, range: headers.range, authorization: headers.authorization });

  const storage = await serve((request, response) => {
    record("storage", request);
    const [repo, path] = decodeURIComponent(request.url.slice(1)).split("/resolve/main/");
    const start = Number(/\d+/.exec(request.headers.range ?? "0")[0]);
    const bytes = Buffer.from(repos[repo][path]);
    response.statusCode = start > 0 ? 206 : 200;
    deliver(response, bytes.subarray(start), bytes);
  });
  const origin = await serve((request, response) => {
    record("hub", request);
    const listed = /^\/api\/models\/(.+)\/tree\/main/.exec(request.url)?.[1];
    if (!listed) return response.writeHead(302, { location: storage + request.url }).end();
    if (!repos[listed]) return response.writeHead(403).end();
    const entries = Object.entries(repos[listed]).map(([path, content]) => ({
      type: "file",
      path,
      size: Buffer.byteLength(content),
      lfs: { oid: createHash("sha256").update(content).digest("hex") },
    }));
    response.end(JSON.stringify(entries));
  });
  return { origin, requests };
}

/** A model's listener that keeps its events and can be cancelled. */
export function recorder(onEvent = () => {}) {
  const controller = new AbortController();
  const events = [];
  return {
    events,
    signal: controller.signal,
    cancel: () => controller.abort(new Error("cancelled")),
    texts: () => events.filter((event) => !event.progress).map((event) => event.text),
    emit(event) {
      events.push(event);
      onEvent(event);
    },
  };
}

import type { IncomingMessage } from "node:http";
import { createParser } from "eventsource-parser";
import { atMost, formatBytes, ModelError, tryJson } from "../../core/index.js";

export type Framing = "events" | "lines" | ((response: IncomingMessage) => AsyncGenerator<string>);

/** What ends an OpenAI-style stream. */
export const DONE = "[DONE]";

/** A stream spends up to 300 bytes on a token. */
const MAX_REPLY_BYTES = 200_000_000;

interface Splitter {
  feed(text: string): void;
  end(): void;
}

/** The payloads of a reply, as they arrive. A server that ignores `stream` yields its whole body as one. */
export async function* payloadsOf(response: IncomingMessage, framing: Framing): AsyncGenerator<string> {
  if (typeof framing === "function") return yield* framing(response);
  const ready: string[] = [];
  const take = (payload: string): void => {
    if (payload.trim()) ready.push(payload.trim());
  };
  let splitter: Splitter | undefined;
  for await (const text of textsOf(response)) {
    if (!splitter && !text.trim()) continue;
    // The content type is no guide: compatible servers mislabel both forms.
    splitter ??= framing === "lines" ? byLine(take) : /^\s*[{[]/.test(text) ? whole(take) : byEvent(take);
    splitter.feed(text);
    yield* ready.splice(0);
  }
  splitter?.end();
  yield* ready;
}

/** A reply's text as it arrives, up to the limit. */
export function textsOf(response: IncomingMessage): AsyncGenerator<string> {
  return bounded(response.setEncoding("utf8"));
}

export function bounded<Piece extends string | Buffer>(response: IncomingMessage): AsyncGenerator<Piece> {
  return atMost<Piece>(response.iterator({ destroyOnReturn: false }), MAX_REPLY_BYTES, () => {
    response.destroy();
    return new ModelError(
      `The model's server sent over ${formatBytes(MAX_REPLY_BYTES)} in one reply. Check that server.`,
    );
  });
}

function byEvent(take: (payload: string) => void): Splitter {
  const takeError = (text: string): void => take(JSON.stringify({ error: tryJson(text) ?? text }));
  const parser = createParser({
    onEvent: ({ event, data }) => (event === "error" && !/"error"/.test(data) ? takeError(data) : take(data)),
    // llama.cpp sends a failure in a field of its own, and some gateways as a bare line of JSON.
    onError({ field, value, line = "" }) {
      if (field === "error") takeError(value ?? "");
      else if (/^\{\s*"error"/.test(line)) take(line);
    },
  });
  return { feed: (text) => parser.feed(text), end: () => parser.feed("\n\n") };
}

function byLine(take: (payload: string) => void): Splitter {
  let rest = "";
  return {
    feed(text) {
      const lines = text.split("\n");
      lines[0] = rest + lines[0];
      rest = lines.pop() ?? "";
      for (const line of lines) take(line);
    },
    end: () => take(rest),
  };
}

function whole(take: (payload: string) => void): Splitter {
  const pieces: string[] = [];
  return { feed: (text) => pieces.push(text), end: () => take(pieces.join("")) };
}

import { json } from "node:stream/consumers";
import { serve } from "./server.js";

const TOPICS = [/\b(cat|kitten)/i, /\b(dog|puppy)/i, /\b(car|engine)/i];

/** A vector that says which of three topics a text is about. */
const vectorOf = (text) => [...TOPICS.map((topic) => (topic.test(text) ? 2 : 0)), 0.2];

/**
 * An embedding server on loopback in the formats of Ollama, OpenAI and Google. `taken()` gives the texts that it got
 * since the last time. `intercept` may answer a request itself, and then returns true.
 */
export async function mockEmbedder(intercept = (_response, _count) => false) {
  const requests = [];
  const texts = [];
  const origin = await serve(async (request, response) => {
    const { url, headers } = request;
    const body = await json(request);
    requests.push({ url, key: headers.authorization ?? headers["x-goog-api-key"], body });
    if (await intercept(response, requests.length)) return;
    const input = body.input ?? body.requests.map(({ content }) => content.parts[0].text);
    texts.push(...input);
    const vectors = input.map(vectorOf);
    const reply = url.endsWith("/embeddings")
      ? { data: vectors.map((embedding, index) => ({ index, embedding })).reverse() }
      : { embeddings: url.endsWith("/embed") ? vectors : vectors.map((values) => ({ values })) };
    response.end(JSON.stringify(reply));
  });
  const config = `[embedding]\nbackend = "ollama"\nbase_url = "${origin}"\n`;
  return { origin, config, requests, taken: () => texts.splice(0).sort() };
}

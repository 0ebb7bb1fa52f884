import { type Message, ModelError, type ModelRequest, warning } from "../../core/index.js";
import { oncePerMessage, systemPrompt } from "../wire/history.js";
import type { Send } from "./send.js";

type Change = (request: ModelRequest) => ModelRequest;

/** Something that a request can do without. */
interface Concession {
  what: string;
  /** The words in a refusal that blame it. */
  blame: RegExp;
  isIn(request: ModelRequest): boolean;
  /** Gets the refused request, and gives the change to make to it and to later ones. */
  make(refused: ModelRequest): Change;
}

const REFUSAL = /support|invalid|unknown|unrecogni[sz]ed|not (allowed|permitted)|not a |deprecated|must|require/i;

const CONCESSIONS: Concession[] = [
  {
    // Signatures are bound to the history before them, which another tool set changes.
    what: "its earlier reasoning",
    blame: /signature|encrypted.content|thinking.? block|messages.{0,60}(reasoning|thinking)/i,
    isIn: ({ messages }) => messages.some((message) => "replay" in message && message.replay),
    make: (refused) => rewritingOld(refused, (message) => ({ ...message, replay: undefined })),
  },
  {
    what: "the request to cache",
    blame: /cache_control|prompt_cache_key/i,
    isIn: ({ session }) => session !== undefined,
    make: () => (request) => ({ ...request, session: undefined }),
  },
  {
    what: "a temperature",
    blame: /temperature/i,
    isIn: ({ temperature }) => temperature !== undefined,
    make: () => (request) => ({ ...request, temperature: undefined }),
  },
  {
    what: "that thinking level",
    blame: /think|reasoning|effort/i,
    isIn: ({ thinking }) => thinking !== "auto",
    make: (refused) => (request) =>
      request.thinking === refused.thinking ? { ...request, thinking: "auto" } : request,
  },
  {
    what: "to be held to the schema",
    blame: /schema|response_?format|output_config|output.format|mime.?type|structured.output/i,
    isIn: ({ schema }) => schema !== undefined,
    make: (refused) => (request) => (request.schema === refused.schema ? { ...request, schema: undefined } : request),
  },
  {
    what: "JSON mode",
    blame: /response_format|json.mode/i,
    isIn: ({ json }) => json === true,
    make: () => (request) => (request.json ? { ...request, json: false, system: systemPrompt(request) } : request),
  },
  {
    what: "an image",
    blame: /image|vision|multi-?modal/i,
    isIn: ({ messages }) => messages.some(hasImages),
    // Later images are tried again, since the fault may lie with one file.
    make: (refused) => rewritingOld(refused, withoutImages),
  },
  {
    what: "native tool calls",
    blame: /support tool|tools? (use |calling |param )?(is |are )?(not supported|requires)|tool.choice requires/i,
    isIn: ({ tools }) => tools.length > 0,
    make() {
      const rewrite = rewriting(callsAsText);
      return (request) => ({ ...rewrite(request), system: toolsAsText(request), tools: [] });
    },
  },
];

/**
 * No table can say what every model takes, and an image in the history would fail every later request.
 * So a refusal that blames something dispensable is answered by doing without it, from then on if that helps.
 */
export function withConcessions(send: Send, model: string): Send {
  let kept: Change[] = [];
  return async (original, listener) => {
    const changes = [...kept];
    const tried: Concession[] = [];
    for (;;) {
      const request = changes.reduce((changed, change) => change(changed), original);
      try {
        const reply = await send(request, listener);
        if (tried.length > 0) kept = changes;
        for (const { what } of tried) listener.emit(warning(`${model} refused ${what}, and goes on without.`));
        return reply;
      } catch (error) {
        if (!(error instanceof ModelError) || error.fault === "overflow") throw error;
        const { message } = error;
        const concession = CONCESSIONS.find(
          (next) => !tried.includes(next) && next.blame.test(message) && next.isIn(request),
        );
        if (!concession || (error.fault !== "refused" && !REFUSAL.test(message))) throw error;
        tried.push(concession);
        changes.push(concession.make(request));
      }
    }
  };
}

function hasImages(message: Message): boolean {
  return message.role !== "assistant" && Boolean(message.images?.length);
}

export function withoutImages(message: Message): Message {
  if (message.role === "assistant" || !hasImages(message)) return message;
  return { ...message, images: undefined, text: `${message.text}\n[You cannot see this image.]` };
}

/** Rewrites only the messages that the refused request held. */
function rewritingOld(refused: ModelRequest, change: (message: Message) => Message): Change {
  const old = new WeakSet(refused.messages);
  return rewriting((message) => (old.has(message) ? change(message) : message));
}

/** Rewrites each message once, so that what is serialised stays cached. */
function rewriting(change: (message: Message) => Message): Change {
  const changeOnce = oncePerMessage(change);
  return (request) => ({ ...request, messages: request.messages.map(changeOnce) });
}

/** A system prompt that offers the tools to a model whose server takes none. */
function toolsAsText({ system, tools }: ModelRequest): string {
  if (tools.length === 0) return system;
  const how = 'To use one, write <tool_call>{"name": "…", "arguments": {…}}</tool_call> and wait for its result.';
  const list = tools.map(({ name, description, parameters }) => JSON.stringify({ name, description, parameters }));
  return [system, "You have these tools:", list.join("\n"), how].join("\n\n");
}

/** A message with its calls or its result spelled out, for the same model. */
function callsAsText(message: Message): Message {
  if (message.role === "user") return message;
  if (message.role === "tool") {
    return { role: "user", text: `<tool_response>\n${message.text}\n</tool_response>`, images: message.images };
  }
  const calls = message.calls.map(({ id: _, ...call }) => `<tool_call>${JSON.stringify(call)}</tool_call>`);
  return { role: "assistant", text: [message.text, ...calls].join("\n").trim(), calls: [] };
}

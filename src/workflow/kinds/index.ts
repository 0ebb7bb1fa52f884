import { agent } from "./agent.js";
import { apiResponse } from "./api-response.js";
import { botReply } from "./bot-reply.js";
import { component } from "./component.js";
import type { Kind } from "./kind.js";
import { lacking } from "./lacking.js";

/** Every kind of the format. After a change, `npx vitest run src/workflow/format -u` writes the published schema. */
export const KINDS: Kind[] = [
  agent,
  apiResponse,
  botReply,
  lacking("browser"),
  lacking("chat"),
  lacking("codeIntelligence"),
  component,
  lacking("email"),
  lacking("embedding"),
  lacking("exec"),
  lacking("file"),
  lacking("git"),
  lacking("httpClient"),
  lacking("loader"),
  lacking("python"),
  lacking("scraper"),
  lacking("searchLocal"),
  lacking("searchWeb"),
  lacking("sql"),
  lacking("telephony"),
  lacking("transcribe"),
  lacking("vectorStore"),
];

import { agent } from "./agent.js";
import { apiResponse } from "./api-response.js";
import { botReply } from "./bot-reply.js";
import { component } from "./component.js";
import { httpClient } from "./http-client.js";
import type { Kind } from "./kind.js";
import { lacking } from "./lacking.js";
import { scraper } from "./scraper.js";
import { searchWeb } from "./search-web.js";
import { sql } from "./sql.js";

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
  httpClient,
  lacking("loader"),
  lacking("python"),
  scraper,
  lacking("searchLocal"),
  searchWeb,
  sql,
  lacking("telephony"),
  lacking("transcribe"),
  lacking("vectorStore"),
];

import { agent } from "./agent.js";
import { apiResponse } from "./api-response.js";
import { botReply } from "./bot-reply.js";
import { browser } from "./browser.js";
import { chat } from "./chat/index.js";
import { codeIntelligence } from "./code-intelligence.js";
import { component } from "./component.js";
import { embedding } from "./embedding.js";
import { exec } from "./exec.js";
import { file } from "./file/index.js";
import { git } from "./git/index.js";
import { httpClient } from "./http-client.js";
import type { Kind } from "./kind.js";
import { lacking } from "./lacking.js";
import { loader } from "./loader.js";
import { python } from "./python.js";
import { scraper } from "./scraper.js";
import { searchLocal } from "./search-local.js";
import { searchWeb } from "./search-web.js";
import { sql } from "./sql.js";
import { transcribe } from "./transcribe.js";

/** Every kind of the format. After a change, `npx vitest run src/workflow/format -u` writes the published schema. */
export const KINDS: Kind[] = [
  agent,
  apiResponse,
  botReply,
  browser,
  chat,
  codeIntelligence,
  component,
  lacking("email"),
  embedding,
  exec,
  file,
  git,
  httpClient,
  loader,
  python,
  scraper,
  searchLocal,
  searchWeb,
  sql,
  lacking("telephony"),
  transcribe,
  lacking("vectorStore"),
];

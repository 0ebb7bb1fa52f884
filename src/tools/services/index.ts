import { googleCacheCreate } from "./google-cache-create.js";
import { googleCacheDelete } from "./google-cache-delete.js";
import { googleCacheList } from "./google-cache-list.js";
import { rerankers } from "./rerank.js";
import { retrieveContext } from "./retrieve-context.js";
import { wolframAlpha } from "./wolfram-alpha.js";
import { zapierListActions } from "./zapier-list-actions.js";
import { zapierRunAction } from "./zapier-run-action.js";

export const serviceTools = [
  wolframAlpha,
  zapierListActions,
  zapierRunAction,
  googleCacheCreate,
  googleCacheList,
  googleCacheDelete,
  retrieveContext,
  ...rerankers,
];

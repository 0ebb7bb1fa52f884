import type { Feature } from "../feature.js";
import { googleCacheCreate, googleCacheDelete, googleCacheList } from "./google-cache.js";
import { retrieveContext } from "./retrieve-context.js";
import { wolframAlpha } from "./wolfram-alpha.js";
import { zapierListActions, zapierRunAction } from "./zapier.js";

const TOOLS = [
  wolframAlpha,
  zapierListActions,
  zapierRunAction,
  googleCacheCreate,
  googleCacheList,
  googleCacheDelete,
  retrieveContext,
];

/** Outside services that have tools of their own. */
export const integrations: Feature = ({ host }) => ({ tools: TOOLS.map((make) => make(host)) });

import { exaSearch } from "./exa-search.js";
import { httpRequest } from "./http-request.js";
import { perplexitySearch } from "./perplexity-search.js";
import { serpapiSearch } from "./serpapi-search.js";
import { webFetch } from "./web-fetch.js";
import { webSearch } from "./web-search.js";
import { wikipedia } from "./wikipedia.js";

export const webTools = [webSearch, webFetch, httpRequest, wikipedia, serpapiSearch, exaSearch, perplexitySearch];

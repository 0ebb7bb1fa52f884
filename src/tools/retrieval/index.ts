import { embeddingSearch } from "./embedding-search.js";
import { embeddingVectorize } from "./embedding-vectorize.js";

export const retrievalTools = [embeddingVectorize, embeddingSearch];

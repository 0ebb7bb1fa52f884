export { chunkDocument } from "./chunk.js";
export type { Document } from "./document.js";
export { pageNumbers, textOf } from "./document.js";
export { bytesOf, extractDocument } from "./extract.js";

export type { DocumentLoader } from "./load.js";
export { createDocumentLoader } from "./load.js";

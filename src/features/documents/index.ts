export { chunkDocument } from "./chunk.js";
export type { Document, DocumentStream } from "./document.js";
export { gather, pageNumbers, showPart, textOf } from "./document.js";
export { extractDocument } from "./extract.js";
export { createDocumentLoader } from "./load.js";
export { convertPage } from "./web-page.js";

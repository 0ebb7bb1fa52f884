export { BoundedReader } from "./lsp/reader.js";

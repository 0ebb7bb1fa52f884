import { loadDocument } from "../../tools/documents/load-document.js";
import type { FeatureMaker } from "../types.js";

export const documents: FeatureMaker = ({ host }) => ({ tools: [loadDocument(host)] });

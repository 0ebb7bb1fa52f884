import { defineTool, type Tool } from "../../core/tool.js";
import type { Host } from "../../host/host.js";
import { PAGES_SYNONYMS, PATH_SYNONYMS, reading } from "../files/shared.js";

export const ocrImage = (host: Host): Tool =>
  defineTool({
    name: "ocr_image",
    description: "Extract the text from an image, a screenshot or a scanned PDF (OCR), offline with tesseract.",
    parameters: {
      type: "object",
      properties: {
        file: { type: "string", minLength: 1 },
        language: { type: "string", description: "Such as deu or eng+fra. Default eng" },
        pages: { type: "string", description: "Of a PDF, such as 1-3,7" },
      },
      required: ["file"],
    },
    aliases: ["ocr", "tesseract"],
    synonyms: {
      file: ["file_path", ...PATH_SYNONYMS, "image", "image_path", "source"],
      language: ["lang", "languages"],
      pages: PAGES_SYNONYMS,
    },
    reshape: (args) => (Array.isArray(args.language) ? { ...args, language: args.language.join("+") } : args),
    clearance: "read",
    access: ({ file }) => reading(file),
    annotations: { idempotent: true },
    run: async (request, call) => (await import("../../services/media/ocr.js")).recognise(request, host, call),
  });

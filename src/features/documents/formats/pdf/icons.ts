import { picture } from "../markdown.js";
import type { Drawing } from "./drawing.js";
import type { Pdfium } from "./engine.js";
import type { Box } from "./geometry.js";

const MAX_DEPTH = 100;

/** The small pictures that a tagged page has a label for, such as a tick in a table's cell. */
export function labelledIcons(
  { api, text }: Pdfium,
  page: number,
  icons: Drawing["icons"],
): (Box & { text: string })[] {
  const tree = icons.length > 0 && api.FPDF_StructTree_GetForPage(page);
  if (!tree) return [];
  const labels = new Map<number, string>();

  function visit(element: number, depth: number): void {
    if (!element || depth > MAX_DEPTH) return;
    const label = text((...room) => api.FPDF_StructElement_GetAltText(element, ...room), "utf16le");
    for (let index = 0, count = api.FPDF_StructElement_CountChildren(element); index < count; index++) {
      if (label) labels.set(api.FPDF_StructElement_GetChildMarkedContentID(element, index), picture(label));
      visit(api.FPDF_StructElement_GetChildAtIndex(element, index), depth + 1);
    }
  }

  for (let index = 0; index < api.FPDF_StructTree_CountChildren(tree); index++) {
    visit(api.FPDF_StructTree_GetChildAtIndex(tree, index), 0);
  }
  api.FPDF_StructTree_Close(tree);
  return icons.map((icon) => ({ ...icon, text: labels.get(icon.tag) ?? "" })).filter((icon) => icon.text);
}

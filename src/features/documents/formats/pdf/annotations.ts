import { oneLine } from "../markdown.js";
import type { Pdfium } from "./engine.js";
import { type Box, boxAround } from "./geometry.js";

/** What was added on top of a page. */
export interface Annotations {
  /** A form's answers and boxes, and text that was typed onto the page. */
  entries: (Box & { text: string })[];
  /** What a reviewer struck out. */
  struck: Box[];
  comments: string[];
}

const [LINK, FREE_TEXT, STRIKE_OUT, POPUP, WIDGET] = [2, 3, 12, 16, 20];
const [BUTTON, CHECK_BOX, RADIO_BUTTON] = [1, 2, 3];
const HIDDEN = 2;

export function annotationsOf({ api, out, float, text, key }: Pdfium, document: number, page: number): Annotations {
  const found: Annotations = { entries: [], struck: [], comments: [] };
  let [info, form] = [0, 0];

  const stringOf = (annotation: number, name: string): string =>
    oneLine(text((...room) => api.FPDFAnnot_GetStringValue(annotation, key(name), ...room), "utf16le"));

  /** `AS` names the look that a box has now. `FPDFAnnot_IsChecked` says no unless a viewer has opened the page. */
  function isTicked(widget: number): boolean {
    return !/^(Off)?$/.test(stringOf(widget, "AS") || stringOf(widget, "V"));
  }

  function field(widget: number): string {
    info ||= api.PDFiumExt_OpenFormFillInfo();
    form ||= api.PDFiumExt_InitFormFillEnvironment(document, info);
    const type = api.FPDFAnnot_GetFormFieldType(form, widget);
    if (type === CHECK_BOX || type === RADIO_BUTTON) return isTicked(widget) ? "☒" : "☐";
    // A list shows the labels of its choices, and its value may be a code.
    const chosen = Array.from({ length: api.FPDFAnnot_GetOptionCount(form, widget) }, (_, index) => index)
      .filter((index) => api.FPDFAnnot_IsOptionSelected(form, widget, index))
      .map((index) => text((...room) => api.FPDFAnnot_GetOptionLabel(form, widget, index, ...room), "utf16le"));
    const value = oneLine(
      chosen.join(", ") || text((...room) => api.FPDFAnnot_GetFormFieldValue(form, widget, ...room), "utf16le"),
    );
    const name = text((...room) => api.FPDFAnnot_GetFormFieldName(form, widget, ...room), "utf16le");
    // A full name is a path through the form, such as `form[0].page1[0].town[0]`.
    return type === BUTTON || !value ? "" : `[Field ${name.replace(/^.*\]\.|\[0\]$/g, "")}: ${value}]`;
  }

  function read(annotation: number): void {
    const type = api.FPDFAnnot_GetSubtype(annotation);
    if (type === LINK || type === POPUP || api.FPDFAnnot_GetFlags(annotation) & HIDDEN) return;
    const words = type === WIDGET ? field(annotation) : stringOf(annotation, "Contents");
    api.FPDFAnnot_GetRect(annotation, out);
    const box = boxAround(float(0), -float(1), float(2), -float(3));
    if (words && (type === WIDGET || type === FREE_TEXT)) found.entries.push({ ...box, text: words });
    else if (words) found.comments.push(`[Comment${stringOf(annotation, "T").replace(/.+/, " by $&")}: ${words}]`);
    for (let index = 0; type === STRIKE_OUT && api.FPDFAnnot_GetAttachmentPoints(annotation, index, out); index++) {
      found.struck.push(boxAround(float(0), -float(1), float(2), -float(5)));
    }
  }

  for (let index = 0, count = api.FPDFPage_GetAnnotCount(page); index < count; index++) {
    const annotation = api.FPDFPage_GetAnnot(page, index);
    read(annotation);
    api.FPDFPage_CloseAnnot(annotation);
  }
  if (form) api.PDFiumExt_ExitFormFillEnvironment(form);
  if (info) api.PDFiumExt_CloseFormFillInfo(info);
  return found;
}

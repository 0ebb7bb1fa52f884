import type { Pdfium } from "./engine.js";
import { type Box, boxAround } from "./geometry.js";

/** What a page draws beside its text. */
export interface Drawing {
  /** Level and upright lines: a table's rules, and strokes through words. */
  lines: Box[];
  /** The edges of filled shapes, such as a table's shaded rows. */
  edges: Box[];
  /** Shapes about as large as a letter, which may be a check box or the tick in one. */
  marks: (Box & { isOutlined: boolean; corners: number })[];
  /** Small pictures, with the number that the page's tags know them by. */
  icons: (Box & { tag: number })[];
}

type Matrix = [number, number, number, number, number, number];

const [PATH, IMAGE, FORM] = [2, 3, 5];
const [LINE_TO, MOVE_TO] = [0, 2];
const THIN = 2.5;
const [LETTER, ICON] = [17, 50];
/** A map or a plot has many more, and they would take longer than its text. */
const [MAX_OBJECTS, MAX_SEGMENTS] = [30_000, 2000];

export function drawingOf({ api, out, float, integer }: Pdfium, page: number): Drawing {
  const drawing: Drawing = { lines: [], edges: [], marks: [], icons: [] };
  let budget = MAX_OBJECTS;

  function matrixOf(object: number, [a, b, c, d, e, f]: Matrix): Matrix {
    api.FPDFPageObj_GetMatrix(object, out);
    const along = (index: number): [number, number] => [
      float(index) * a + float(index + 1) * c,
      float(index) * b + float(index + 1) * d,
    ];
    const [x, y] = along(4);
    return [...along(0), ...along(2), x + e, y + f];
  }
  const pointAt = (index: number, [a, b, c, d, e, f]: Matrix): [number, number] => [
    float(index) * a + float(index + 1) * c + e,
    float(index) * b + float(index + 1) * d + f,
  ];

  function boundsOf(object: number, outer: Matrix): Box {
    api.FPDFPageObj_GetBounds(object, out, out + 4, out + 8, out + 12);
    return boxAround(...pointAt(0, outer), ...pointAt(2, outer));
  }

  function image(object: number, outer: Matrix): void {
    const [tag, box] = [api.FPDFPageObj_GetMarkedContentID(object), boundsOf(object, outer)];
    if (tag >= 0 && Math.max(box.right - box.left, box.bottom - box.top) < ICON) drawing.icons.push({ ...box, tag });
  }

  function path(object: number, outer: Matrix): void {
    api.FPDFPath_GetDrawMode(object, out, out + 4);
    const isOutlined = integer(1) !== 0;
    if (!isOutlined && integer(0) === 0) return;
    const box = boundsOf(object, outer);
    const [width, height] = [box.right - box.left, box.bottom - box.top];
    if (Math.min(width, height) < THIN) return void drawing.lines.push(box);
    if (Math.max(width, height) < LETTER)
      return void drawing.marks.push({ ...box, isOutlined, corners: api.FPDFPath_CountSegments(object) });
    // One thick stroke is a band behind a text, and does not strike it.
    if (api.FPDFPath_CountSegments(object) === 2 && Math.min(width, height) > LETTER / 2) return;

    const matrix = matrixOf(object, outer);
    let from: [number, number] = [0, 0];
    let piece: Box[] = [];
    // A filled shape may consist of many thin ones.
    function endPiece(): void {
      const xs = piece.flatMap(({ left, right }) => [left, right]);
      const ys = piece.flatMap(({ top, bottom }) => [top, bottom]);
      const whole = boxAround(Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys));
      const isThin = Math.min(whole.right - whole.left, whole.bottom - whole.top) < THIN;
      if (piece.length > 0) (isOutlined || isThin ? drawing.lines : drawing.edges).push(...(isThin ? [whole] : piece));
      piece = [];
    }
    for (let index = 0, count = api.FPDFPath_CountSegments(object); count < MAX_SEGMENTS && index < count; index++) {
      budget--;
      const segment = api.FPDFPath_GetPathSegment(object, index);
      api.FPDFPathSegment_GetPoint(segment, out, out + 4);
      const to = pointAt(0, matrix);
      const isStraight = Math.min(Math.abs(to[0] - from[0]), Math.abs(to[1] - from[1])) < 0.5;
      const type = api.FPDFPathSegment_GetType(segment);
      if (type === MOVE_TO) endPiece();
      if (type === LINE_TO && isStraight) piece.push(boxAround(...from, ...to));
      from = to;
    }
    endPiece();
  }

  function visit(object: number, matrix: Matrix): void {
    const type = api.FPDFPageObj_GetType(object);
    if (type === PATH && budget-- > 0) path(object, matrix);
    if (type === IMAGE) image(object, matrix);
    if (type !== FORM) return;
    const inner = matrixOf(object, matrix);
    for (let index = 0; index < api.FPDFFormObj_CountObjects(object); index++)
      visit(api.FPDFFormObj_GetObject(object, index), inner);
  }

  for (let index = 0, count = api.FPDFPage_CountObjects(page); index < count && budget > 0; index++) {
    visit(api.FPDFPage_GetObject(page, index), [1, 0, 0, -1, 0, 0]);
  }
  return drawing;
}

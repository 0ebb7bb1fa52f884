import type { Archive } from "../archive.js";
import { asHidden, MERGED_LEFT, MERGED_UP, sheetParts } from "../grid.js";
import { footnote, joinInline, link, shifted, struck } from "../markdown.js";
import type { FormatReader } from "../reader.js";
import { child, type Element, elementsOf, findAll, indexBy, isOn, parseTree, textIn } from "../tree.js";
import { columnOf, mergeMarker } from "./merged-cells.js";
import { asData, BUILT_IN, formatted } from "./number-formats.js";
import { relationsOf } from "./relations.js";
import { richValuesOf } from "./rich-values.js";
import { drawingOn } from "./sheet-drawing.js";

interface CellStyle {
  pattern?: string;
  isStruck?: boolean;
}

interface Workbook {
  archive: Archive;
  styles: CellStyle[];
  /** Shared strings are read only as far as cells refer to them, which is about in their order. */
  strings: string[];
  moreStrings: AsyncGenerator<string>;
  richValues: (string | undefined)[];
  is1904: boolean;
  /** Whole numbers then keep the digits that Excel does not show. */
  isData?: boolean;
}

/** A control's place, which is listed later, has a `row` too. */
const END_OF_ROWS = /<\/(\w+:)?sheetData>|<(\w+:)?sheetData ?\/>/;

const hasStrike = (font: Element | undefined): boolean =>
  isOn(child(font, "strike") && (child(font, "strike")?.attributes.val ?? "1"));

export async function openXlsx(archive: Archive, main: string): Promise<FormatReader> {
  const [root, relations] = [await archive.xml(main), await relationsOf(archive, main)];
  const sheets = findAll(root, "sheet").map(({ attributes }) => attributes);
  const book: Workbook = {
    archive,
    styles: stylesOf(await archive.xml(relations.ofType("styles")[0] ?? "")),
    strings: [],
    moreStrings: archive.pieces(relations.ofType("sharedStrings")[0] ?? "xl/sharedStrings.xml", "si"),
    richValues: await richValuesOf(archive, relations),
    is1904: isOn(findAll(root, "workbookPr")[0]?.attributes.date1904),
  };
  const names = sheets.map(({ name = "", state = "" }) => (/hidden/i.test(state) ? `${name} (hidden)` : name));
  return {
    format: "xlsx",
    pages: { unit: "Sheet", count: sheets.length, names },
    read: (page) => readSheet(book, relations.byId(sheets[page - 1]?.id)),
    readCells: (page) =>
      readCells(
        { ...book, isData: true, styles: book.styles.map(({ pattern }) => ({ pattern: asData(pattern) })) },
        relations.byId(sheets[page - 1]?.id),
      ),
  };
}

function stylesOf(root: Element): CellStyle[] {
  const listed = (name: string): Element[] => elementsOf(findAll(root, name)[0]);
  const patterns = new Map(listed("numFmts").map(({ attributes }) => [attributes.numFmtId, attributes.formatCode]));
  const fonts = listed("fonts");
  return listed("cellXfs").map(({ attributes: { numFmtId = "", fontId } }) => ({
    pattern: patterns.get(numFmtId) ?? BUILT_IN.get(numFmtId),
    isStruck: hasStrike(fonts[Number(fontId)]),
  }));
}

async function* readSheet(book: Workbook, path: string): AsyncGenerator<string> {
  const { archive } = book;
  // A module of macros is listed as a sheet, and has no part.
  if (path && !archive.has(path)) throw new Error(`the sheet ${path} is missing`);
  const relations = await relationsOf(archive, path);
  const { head, after } = await edgesOf(archive, path);
  const markMerged = mergeMarker(after);
  const links = indexBy(after, "hyperlink", "ref");
  const comments = indexBy(await archive.xml(relations.ofType("comments")[0] ?? ""), "comment", "ref");
  const hidden = findAll(head, "col").filter(({ attributes }) => isOn(attributes.hidden));
  const drawing = await drawingOn(archive, relations, after);
  const notes: string[] = [];

  function cellsOf(row: Element): string[] {
    const cells: string[] = [];
    let column = -1;
    for (const cell of findAll(row, "c")) {
      const { r } = cell.attributes;
      column = r ? columnOf(r) : column + 1;
      const comment = comments.get(r);
      const text = link(shown(cell, book), relations.byId(links.get(r)?.attributes.id));
      if (text || comment)
        cells[column] = text + (comment ? footnote(notes, `Comment: ${richText(child(comment, "text"))}`) : "");
    }
    drawing.addTo(cells, Number(row.attributes.r));
    const filled = markMerged(row, cells);
    return isOn(row.attributes.hidden) ? asHidden(filled) : filled;
  }

  async function* rows(): AsyncGenerator<string[][]> {
    for await (const found of rowsOf(book, path)) yield found.map(cellsOf);
  }

  const isHidden = (column: number): boolean =>
    hidden.some(({ attributes: { min, max } }) => column + 1 >= Number(min) && column < Number(max));
  yield* sheetParts(rows(), isHidden, async () => [await drawing.rest(), notes.join("\n")]);
}

async function* readCells(book: Workbook, path: string): AsyncGenerator<string> {
  if (path && !book.archive.has(path)) throw new Error(`the sheet ${path} is missing`);
  const markMerged = mergeMarker((await edgesOf(book.archive, path)).after);
  yield "[]";
  for await (const found of rowsOf(book, path)) {
    const rows = found.map((row) => {
      const cells: string[] = [];
      let column = -1;
      for (const cell of findAll(row, "c")) {
        column = cell.attributes.r ? columnOf(cell.attributes.r) : column + 1;
        const text = shown(cell, book);
        // The space tells an arrow that is a value from one that marks a merged cell.
        if (text.trim()) cells[column] = text === MERGED_UP || text === MERGED_LEFT ? `${text} ` : text;
      }
      return markMerged(row, cells);
    });
    yield JSON.stringify(rows.filter((row) => row.length > 0));
  }
}

async function* rowsOf(book: Workbook, path: string): AsyncGenerator<Element[]> {
  for await (const piece of book.archive.pieces(path, "row")) {
    const end = piece.search(END_OF_ROWS);
    const rows = findAll(parseTree(end < 0 ? piece : piece.slice(0, end), "xml"), "row");
    await loadStrings(book, rows);
    yield rows;
    if (end >= 0) return;
  }
}

/** What stands before a sheet's rows, and after them, where merged cells, links and controls are listed. */
async function edgesOf(archive: Archive, path: string): Promise<Record<"head" | "after", Element>> {
  let [head, tail, isAfter] = ["", "", false];
  for await (const piece of archive.pieces(path, "row")) {
    head ||= piece;
    tail = isAfter ? tail + piece : piece;
    isAfter ||= END_OF_ROWS.test(piece);
  }
  return { head: parseTree(head, "xml"), after: parseTree(tail.slice(Math.max(tail.search(END_OF_ROWS), 0)), "xml") };
}

async function loadStrings({ strings, moreStrings }: Workbook, rows: Element[]): Promise<void> {
  for (const cell of rows.flatMap(elementsOf)) {
    while (cell.attributes.t === "s" && strings.length <= Number(textIn(child(cell, "v") ?? ""))) {
      const { value, done } = await moreStrings.next();
      if (done) return;
      for (const item of findAll(parseTree(value, "xml"), "si")) strings.push(richText(item));
    }
  }
}

/** A cell as the sheet shows it. A formula that was never calculated shows as itself. */
function shown(cell: Element, { styles, strings, richValues, is1904, isData }: Workbook): string {
  const { t: type, s: style = 0, vm } = cell.attributes;
  const { pattern = "General", isStruck } = styles[Number(style)] ?? {};
  const value = textIn(child(cell, "v") ?? "");
  let text = value;
  if (child(cell, "is")) text = richText(child(cell, "is"));
  else if (!value) text = child(cell, "f") && type !== "str" ? `=${textIn(child(cell, "f") ?? "")}` : "";
  else if (type === "s") text = strings[Number(value)] ?? "";
  else if (type === "e") text = richValues[Number(vm) - 1] ?? value;
  else if (type === "b") text = isOn(value) ? "TRUE" : "FALSE";
  else if (isData && pattern === "General" && /^-?\d+$/.test(value)) text = value;
  else if ((type ?? "n") === "n" && Number.isFinite(Number(value))) text = formatted(Number(value), pattern, is1904);
  return isStruck ? struck(text) : text;
}

/** Without the readings that Japanese text carries. */
function richText(item: Element | undefined): string {
  const runs = elementsOf(item).map((run) => {
    if (run.name !== "r") return run.name === "t" ? textIn(run) : "";
    const [style, plain] = [child(run, "rPr"), textIn(child(run, "t") ?? "")];
    const text = shifted(plain, child(style, "vertAlign")?.attributes.val);
    return hasStrike(style) ? struck(text) : text;
  });
  return joinInline(runs).replace(/_x([\dA-F]{4})_/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));
}

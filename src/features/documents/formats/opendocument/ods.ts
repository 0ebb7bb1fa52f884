import type { Archive } from "../archive.js";
import { asHidden, MERGED_LEFT, MERGED_UP, sheetParts } from "../grid.js";
import { struck } from "../markdown.js";
import type { FormatReader } from "../reader.js";
import { child, type Element, elementsOf, findAll, indexBy, parseTree } from "../tree.js";
import { type ContentReader, createContentReader } from "./content.js";

const SHEET_START = /<\w+:table\s[^>]*?\bname=[^>]*>/g;
const [MAX_COLUMNS, MAX_ROWS] = [16_384, 1_048_576];

const repeats = ({ attributes }: Element, key: string, most: number): number =>
  Math.min(Math.max(Math.floor(Number(attributes[`number-${key}`])) || 1, 1), most);
const isHidden = (element: Element | undefined): boolean =>
  /collapse|filter/.test(element?.attributes.visibility ?? "");

/** All sheets are in one part, which is searched for their starts and parsed only where one is read. */
export async function openOds(archive: Archive): Promise<FormatReader> {
  let head = "";
  const starts: string[] = [];
  for await (const piece of archive.pieces("content.xml", "table-row")) {
    head ||= piece;
    starts.push(...(piece.match(SHEET_START) ?? []));
  }
  const start = parseTree(head, "xml");
  const styles = indexBy(start, "style", "name");
  const names = starts.map((tag) => {
    const { name = "", "style-name": style } = elementsOf(parseTree(tag, "xml"))[0]?.attributes ?? {};
    return child(styles.get(style), "table-properties")?.attributes.display === "false" ? `${name} (hidden)` : name;
  });
  const content = createContentReader([await archive.xml("styles.xml"), start]);
  return {
    format: "ods",
    pages: { unit: "Sheet", count: names.length, names },
    read: (page) => readSheet(treesOf(archive, page), content),
  };
}

async function* treesOf(archive: Archive, page: number): AsyncGenerator<Element> {
  let started = 0;
  for await (const piece of archive.pieces("content.xml", "table-row")) {
    const stretches = piece.split(SHEET_START);
    const own = stretches[page - started];
    if (own !== undefined) yield parseTree(own, "xml");
    started += stretches.length - 1;
    if (started > page) return;
  }
}

async function* readSheet(
  trees: AsyncIterable<Element>,
  { block, blocks, isStruck, notes }: ContentReader,
): AsyncGenerator<string> {
  const columns: Element[] = [];

  /** A file holds each cell's text as it was shown, unless a program wrote only the value. */
  function shown(cell: Element, inherited: string | undefined): string {
    const {
      value,
      "date-value": date,
      "time-value": time,
      "boolean-value": truth,
      "string-value": string,
      formula,
      "style-name": style,
    } = cell.attributes;
    const comment = child(cell, "annotation");
    const own = blocks({ ...cell, children: cell.children.filter((node) => node !== comment) });
    const text =
      own ||
      (child(cell, "p") ? "" : (string ?? date ?? time ?? truth ?? value ?? formula?.replace(/^\w+:/, "") ?? ""));
    return (isStruck(style ?? inherited) ? struck(text) : text) + (comment ? block(comment) : "");
  }

  /** Where the last cell that was merged in each column starts. */
  const origins: number[] = [];

  function cellsOf(row: Element): string[] {
    const cells: string[] = [];
    let column = 0;
    for (const cell of elementsOf(row)) {
      const isCovered = cell.name === "covered-table-cell";
      const inherited =
        row.attributes["default-cell-style-name"] ?? columns[column]?.attributes["default-cell-style-name"];
      const text = isCovered ? "" : shown(cell, inherited);
      const span = repeats(cell, "columns-spanned", 100);
      if (cell.attributes["number-rows-spanned"] || span > 1)
        for (let n = 0; n < span; n++) origins[column + n] = column;
      const end = Math.min(column + repeats(cell, "columns-repeated", MAX_COLUMNS), MAX_COLUMNS);
      // Empty cells are repeated to the sheet's edge.
      for (let at = column; at < end && (text || isCovered); at++) {
        cells[at] = text || (origins[at] === at ? MERGED_UP : MERGED_LEFT);
      }
      column = end;
    }
    const filled = Array.from(cells, (cell) => cell ?? "");
    return isHidden(row) ? asHidden(filled) : filled;
  }

  const drawn: string[] = [];
  async function* rows(): AsyncGenerator<string[][]> {
    for await (const tree of trees) {
      for (const element of findAll(tree, "table-column", "table-row", "shapes", "dde-links")) {
        if (element.name === "shapes") drawn.push(blocks(element));
        if (element.name === "table-column") {
          columns.push(...Array(repeats(element, "columns-repeated", MAX_COLUMNS - columns.length)).fill(element));
        }
        const cells = element.name === "table-row" ? cellsOf(element) : [];
        if (cells.length > 0) yield Array(repeats(element, "rows-repeated", MAX_ROWS)).fill(cells);
      }
    }
  }

  yield* sheetParts(
    rows(),
    (column) => isHidden(columns[column]),
    () => [...drawn, notes.splice(0).join("\n")],
  );
}

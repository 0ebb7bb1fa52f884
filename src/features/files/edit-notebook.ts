// A notebook is edited as read_file shows it, without the outputs, and written back as JSON.
import { randomBytes } from "node:crypto";
import { findNodeAtLocation, parseTree } from "jsonc-parser";
import { attempt, messageOf, ToolError } from "../../core/index.js";
import type { Edit } from "../../host/files/edit.js";

const HEADER = /^\[Cell (\w+): (code|markdown|raw)\]$/;
/** Stands before a line of a cell that only looks like a header. */
const ESCAPE = "\uFDD0";

interface Cell {
  cell_type: string;
  source?: string | string[];
  [key: string]: unknown;
}

interface Notebook {
  cells: Cell[];
  nbformat_minor?: number;
}

/** Makes a change apply to the cells. One that fits only the JSON, as of the metadata, is made there. */
export function inCells(change: Edit["change"]): Edit["change"] {
  return (json) => {
    const notebook = notebookIn(json);
    if (json === undefined || !notebook) return change(json);
    let edited: string | undefined;
    try {
      edited = change(viewOf(notebook.cells));
    } catch (error) {
      if (messageOf(error).startsWith("Several")) throw error;
      return inJson(change, json) ?? throwWithHint(error);
    }
    return edited === undefined ? undefined : withCells(json, notebook, cellsIn(edited, notebook));
  };
}

function inJson(change: Edit["change"], json: string): string | undefined {
  try {
    const edited = change(json);
    return notebookIn(edited) && edited;
  } catch {
    return undefined;
  }
}

function throwWithHint(error: unknown): never {
  throw new ToolError(`${messageOf(error)}\nQuote the text of cells, without their outputs.`);
}

function notebookIn(json = ""): Notebook | undefined {
  const notebook = attempt(() => JSON.parse(json));
  return Array.isArray(notebook?.cells) ? notebook : undefined;
}

const sourceOf = ({ source = "" }: Cell): string => [source].flat().join("").replaceAll("\r\n", "\n");

function viewOf(cells: Cell[]): string {
  const shown = cells.map((cell, index) => {
    const lines = sourceOf(cell)
      .split("\n")
      .map((line) => (HEADER.test(line) ? ESCAPE + line : line));
    return [`[Cell ${index + 1}: ${cell.cell_type}]`, ...(sourceOf(cell) ? lines : [])].join("\n");
  });
  return shown.join("\n\n");
}

/** A header with a number keeps that cell's identity, and any other starts a new cell. */
function cellsIn(view: string, { cells, nbformat_minor = 0 }: Notebook): Cell[] {
  const found: { label: string; type: string; lines: string[] }[] = [];
  for (const line of view.split("\n")) {
    const [, label, type] = HEADER.exec(line) ?? [];
    if (label && type) found.push({ label, type, lines: [] });
    else if (found.length > 0) found.at(-1)?.lines.push(line.replace(ESCAPE, ""));
    else if (line)
      throw new ToolError("Text must stand under a line such as [Cell new: code] or [Cell new: markdown].");
  }
  const texts = found.map(({ lines }, index) =>
    (index < found.length - 1 && lines.at(-1) === "" ? lines.slice(0, -1) : lines).join("\n"),
  );

  // A model that inserts a cell may number it as the one that it pushes down, which is then known by its text.
  const unused = new Set(cells);
  const take = (cell: Cell | undefined): Cell | undefined => (cell && unused.delete(cell) ? cell : undefined);
  const isSame = (cell: Cell | undefined, index: number): boolean =>
    !!cell && cell.cell_type === found[index]?.type && sourceOf(cell).trimEnd() === texts[index]?.trimEnd();
  const named = found.map(({ label }) => cells[Number(label) - 1]);
  const unchanged = named
    .map((cell, index) => (isSame(cell, index) ? take(cell) : undefined))
    .map((cell, index) => cell ?? take([...unused].find((each) => isSame(each, index))));

  return found.map(({ type }, index) => {
    const same = unchanged[index];
    if (same) return same;
    const fresh = { ...(nbformat_minor >= 5 && { id: randomBytes(4).toString("hex") }), metadata: {} };
    const { outputs: _, execution_count: __, attachments, ...rest }: Partial<Cell> = take(named[index]) ?? fresh;
    // The outputs were those of other code.
    const own = type === "code" ? { execution_count: null, outputs: [] } : { attachments };
    const cell = { ...rest, ...own, cell_type: type, source: texts[index]?.match(/[^\n]*\n|[^\n]+/g) ?? [] };
    return Object.fromEntries(Object.entries(cell).sort(([one], [other]) => (one < other ? -1 : 1))) as Cell;
  });
}

/** All but the changed cells stays byte for byte. Writing it anew would turn `1.0` into `1`, and round large numbers. */
function withCells(json: string, { cells: before }: Notebook, cells: Cell[]): string {
  const root = parseTree(json);
  const { offset = 0, length = 0, children = [] } = (root && findNodeAtLocation(root, ["cells"])) ?? {};
  const step = /\n([ \t]+)/.exec(json)?.[1] ?? "";
  const [outer, inner] = step ? [`\n${step}`, `\n${step}${step}`] : ["", ""];
  const texts = cells.map((cell) => {
    const node = children[before.indexOf(cell)];
    return node
      ? json.slice(node.offset, node.offset + node.length)
      : JSON.stringify(cell, null, step).replaceAll("\n", inner);
  });
  return `${json.slice(0, offset)}[${inner}${texts.join(`,${inner}`)}${outer}]${json.slice(offset + length)}`;
}

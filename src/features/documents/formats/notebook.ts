import { stripVTControlCharacters } from "node:util";
import { attempt } from "../../../core/index.js";
import { joinBlocks } from "./markdown.js";

/** Of one output. A training log or a dump of data would crowd out the cells. */
const MAX_OUTPUT_CHARACTERS = 4000;
const TEXT_TYPES = ["text/markdown", "text/plain", "text/latex"];

type Lines = string | string[] | undefined;

interface Output {
  text?: Lines;
  data?: Record<string, Lines>;
  ename?: string;
  evalue?: string;
  traceback?: string[];
}

interface Cell {
  cell_type?: string;
  source?: Lines;
  outputs?: Output[];
}

const joined = (lines: Lines): string => [lines ?? ""].flat().join("");

/** Each cell under its number, exactly as it was typed, and then its output. Undefined if it is no notebook. */
export function readNotebook(json: string): string | undefined {
  const cells = cellsIn(json);
  const shown = cells?.map(({ cell_type, source, outputs = [] }, index) => {
    const output = joinBlocks(outputs.map(outputText));
    return [`[Cell ${index + 1}: ${cell_type}]`, joined(source), output && `[Output]\n${output}`]
      .filter(Boolean)
      .join("\n");
  });
  return shown?.join("\n\n");
}

/** One with a merge conflict or of an old version is then read as the text that it is. */
function cellsIn(json: string): Cell[] | undefined {
  const cells = attempt(() => JSON.parse(json.trimStart()).cells);
  return Array.isArray(cells) ? cells : undefined;
}

function outputText({ text, data = {}, ename, evalue, traceback }: Output): string {
  const types = Object.keys(data);
  const type = types.find((each) => each.startsWith("image/")) ?? TEXT_TYPES.find((each) => each in data) ?? types[0];
  if (type && !TEXT_TYPES.includes(type)) return `[${type} left out]`;
  const error = ename && (traceback?.join("\n") || `${ename}: ${evalue}`);
  // A progress bar redraws its line.
  const lines = stripVTControlCharacters(error || joined(type ? data[type] : text)).split(/\r?\n/);
  const whole = lines.map((line) => line.slice(line.lastIndexOf("\r", line.length - 2) + 1)).join("\n");
  if (whole.length <= MAX_OUTPUT_CHARACTERS) return whole;
  // Cuts fall between lines, since half a secret would not be recognised.
  const start = whole.slice(0, whole.lastIndexOf("\n", MAX_OUTPUT_CHARACTERS / 2) + 1);
  const end = whole.slice(whole.indexOf("\n", whole.length - MAX_OUTPUT_CHARACTERS / 2) + 1 || whole.length);
  return `${start}[${whole.length - start.length - end.length} characters left out. raw=true shows them.]\n${end}`;
}

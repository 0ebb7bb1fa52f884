// Tables whose cells are drawn. Their rules say where each text belongs, however it is wrapped or centred.
import { code, table } from "../markdown.js";
import { type Box, type Span, spanOf } from "./geometry.js";
import { linesOf, type TextRun } from "./runs.js";
import { AMOUNT, aligned, isPairs, wasWrapped } from "./tables.js";

/** In points: rules this close are one, or meet. */
const SNAP = 2.5;
/** More are a plot's or a map's. */
const MAX_RULES = 600;

/** A level rule at the height `at`, or an upright one with its axes swapped. */
interface Rule extends Span {
  at: number;
}

interface Lattice {
  level: Rule[];
  upright: Rule[];
}

/** A page's runs, with one that holds the whole table in place of each ruled table's. */
export function withRuledTables(runs: TextRun[], lines: Box[]): TextRun[] {
  const level = joined(
    lines.map(({ left, right, top, bottom }) => ({ left, right, at: (top + bottom) / 2, width: bottom - top })),
  );
  const upright = joined(
    lines.map(({ left, right, top, bottom }) => ({
      left: top,
      right: bottom,
      at: (left + right) / 2,
      width: right - left,
    })),
  );
  if (level.length + upright.length > MAX_RULES) return runs;
  let rest = runs;
  for (const lattice of latticesOf(level, upright)) {
    const [across, down] = [spanOf(lattice.level), spanOf(lattice.upright)];
    const isInside = (run: TextRun): boolean => holds(across, middleOf(run)) && holds(down, heightOf(run));
    const inside = rest.filter(isInside);
    const [first] = inside;
    const text = first && !inside.some((run) => run.isBlock) && tableIn(lattice, inside);
    if (text)
      rest = [
        ...rest.filter((run) => !isInside(run)),
        { ...first, ...across, y: down.left + first.size, text, isBlock: true, isMonospace: false },
      ];
  }
  return rest;
}

const holds = ({ left, right }: Span, at: number, slack = 0): boolean => at > left - slack && at < right + slack;
const meet = (one: Rule, other: Rule): boolean => holds(one, other.at, SNAP) && holds(other, one.at, SNAP);
const middleOf = ({ left, right }: Span): number => (left + right) / 2;
const heightOf = ({ y, size }: TextRun): number => y - size / 3;

/** Many writers draw each side of each cell by itself. */
function joined(pieces: (Rule & { width: number })[]): Rule[] {
  const sorted = pieces
    .filter(({ left, right, width }) => right - left > width + 1)
    .sort((one, other) => one.at - other.at);
  let at = -Infinity;
  for (const piece of sorted) {
    if (piece.at - at > SNAP) at = piece.at;
    piece.at = at;
  }
  const rules: Rule[] = [];
  for (const piece of sorted.sort((one, other) => one.at - other.at || one.left - other.left)) {
    const last = rules.at(-1);
    if (last?.at === piece.at && piece.left < last.right + SNAP * 2) last.right = Math.max(last.right, piece.right);
    else rules.push(piece);
  }
  return rules;
}

/** The sets of rules that meet each other, the smallest first. */
function latticesOf(level: Rule[], upright: Rule[]): Lattice[] {
  // A line under or through a cell's words may come near one wall, but neither passes it nor reaches the other.
  const rules = level.filter((rule) =>
    upright.filter((wall) => meet(rule, wall)).some((wall, index) => index > 0 || holds(rule, wall.at, -SNAP * 2)),
  );
  let lattices: Lattice[] = [];
  for (const wall of upright) {
    const met = rules.filter((rule) => meet(rule, wall));
    if (met.length < 2) continue;
    const touched = lattices.filter((each) => each.level.some((rule) => met.includes(rule)));
    const all = [...touched, { level: met, upright: [wall] }];
    lattices = lattices.filter((each) => !touched.includes(each));
    lattices.push({
      level: [...new Set(all.flatMap((each) => each.level))],
      upright: all.flatMap((each) => each.upright),
    });
  }
  const widthOf = ({ level }: Lattice): number => spanOf(level).right - spanOf(level).left;
  return lattices.sort((one, other) => widthOf(one) - widthOf(other));
}

/** Whether the nearest rules around a text close it in, as a cell's do. Those of a diagram end anywhere. */
function isInBox(run: TextRun, { level, upright }: Lattice): boolean {
  const around = (rules: Rule[], place: number, along: number): (Rule | undefined)[] => {
    const passing = rules.filter((rule) => holds(rule, along)).sort((one, other) => one.at - other.at);
    return [passing.findLast(({ at }) => at < place), passing.find(({ at }) => at >= place)];
  };
  const [rules, walls] = [around(level, heightOf(run), middleOf(run)), around(upright, middleOf(run), heightOf(run))];
  return rules.every((rule) => walls.every((wall) => !rule || !wall || meet(rule, wall)));
}

/** Undefined for a frame, a form or a plot, whose text is read as if it had no rules. */
function tableIn({ level, upright }: Lattice, runs: TextRun[]): string | undefined {
  /** The nearest rule before a place, of those that pass it. */
  const before = (rules: Rule[], place: number, along: number): number =>
    rules.reduce(
      (nearest, rule) => (rule.at < place && rule.at > nearest && holds(rule, along) ? rule.at : nearest),
      -1e6,
    );
  if (runs.filter((run) => !isInBox(run, { level, upright })).length > runs.length / 2) return undefined;
  const cells = new Map<string, { top: number; left: number; runs: TextRun[] }>();
  for (const run of runs) {
    const start = Math.min(middleOf(run), run.left + run.size);
    const [top, left] = [before(level, heightOf(run), start), before(upright, start, heightOf(run))];
    const cell = cells.get(`${top} ${left}`) ?? { top, left, runs: [] };
    cells.set(`${top} ${left}`, cell);
    cell.runs.push(run);
  }
  const placesOf = (key: "top" | "left"): number[] =>
    [...new Set([...cells.values()].map((cell) => cell[key]))].sort((one, other) => one - other);
  const [tops, lefts] = [placesOf("top"), placesOf("left")];
  if (
    tops.length < 2 ||
    lefts.length < 2 ||
    cells.size < Math.max(4, tops.length + 1, (tops.length * lefts.length) / 4)
  )
    return undefined;

  const rows = tops.map((top) => lefts.map((left) => linesOf(cells.get(`${top} ${left}`)?.runs ?? [])));
  // Rules may part only groups of rows, or of columns.
  const hasColumns = rows.flat(2).some((line) => line.length > 1 && line.some(({ text }) => AMOUNT.test(text)));
  const hasRows = rows.some(
    (row) =>
      isPairs(row.map((cell) => cell.flat())) ||
      row.some((cell) => cell.filter(([run]) => AMOUNT.test(run?.text ?? "")).length > 2),
  );
  if (hasColumns || hasRows) return lefts.length > 2 ? code(aligned(linesOf(runs))) : undefined;

  const textOf = (lines: TextRun[][], column: number): string => {
    const room = {
      left: Math.max(lefts[column] ?? 0, spanOf(level).left),
      right: lefts[column + 1] ?? spanOf(level).right,
    };
    const breakAbove = (index: number): string => {
      const [above, run] = [lines[index - 1]?.at(-1), lines[index]?.[0]];
      return !above || !run
        ? ""
        : wasWrapped({ ...above, ...spanOf(lines[index - 1] ?? []) }, run, room)
          ? " "
          : "<br>";
    };
    return lines.map((line, index) => breakAbove(index) + line.map(({ text }) => text).join(" ")).join("");
  };
  return table(rows.map((row) => row.map(textOf)));
}

import { Args } from "../../expr/args.js";
import { BUILTINS } from "../../expr/builtins/index.js";
import { evaluate } from "../../expr/compile.js";
import { isMap, memberOf } from "../../expr/values.js";

type Row = Record<string, unknown>;

const STEPS_A_COLUMN = 10;

/** Runs an expression in which `join` and `union` work on rows. */
export function runQuery(source: string, relations: Record<string, object[]>): unknown {
  return evaluate(source, relations, { join, union });
}

/** `join(a, b, fieldA, fieldB)` pairs the rows whose fields are equal and not nil. `join(strings, ", ")` still works. */
function join(args: Args): unknown {
  if (!Array.isArray(args.any(1))) return BUILTINS.join?.(args, undefined);
  const [leftField, rightField] = [args.text(2), args.text(3, args.text(2))];
  const partners = new Map<string, Row[]>();
  for (const row of rowsAt(args, 1)) {
    const value = JSON.stringify(memberOf(row, rightField));
    if (!partners.has(value)) partners.set(value, []);
    partners.get(value)?.push(row);
  }
  partners.delete("null");
  const matches = rowsAt(args, 0).map((left) => ({
    left,
    rights: partners.get(JSON.stringify(memberOf(left, leftField))) ?? [],
  }));
  // Paid for before anything is built, so that a huge product is refused at once.
  for (const { left, rights } of matches)
    for (const right of rights)
      args.budget.spend(STEPS_A_COLUMN * (Object.keys(left).length + Object.keys(right).length));
  return matches.flatMap(({ left, rights }) =>
    rights.map((right) => Object.fromEntries([...prefixed("left_", left), ...prefixed("right_", right)])),
  );
}

function union(args: Args): unknown {
  const all = args.values.flatMap((_, index) => args.list(index));
  return BUILTINS.uniq?.(new Args("union", [all], args.budget), undefined);
}

function rowsAt(args: Args, index: number): Row[] {
  args.whole(index);
  return args.list(index).map((row) => (isMap(row) ? row : args.refuse(index, "an array of rows")));
}

function prefixed(prefix: string, row: Row): [string, unknown][] {
  return Object.entries(row).map(([column, value]) => [prefix + column, value]);
}

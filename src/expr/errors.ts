import { HandloomError, summarise } from "../core/index.js";

/** A fault in an expression's text or in its run. `offset` counts characters from 0. */
export class ExprError extends HandloomError {
  constructor(
    readonly reason: string,
    source: string,
    readonly offset: number,
  ) {
    const lines = source.slice(0, offset).split("\n");
    const column = (lines.at(-1) ?? "").length + 1;
    const position = lines.length > 1 ? `line ${lines.length}, column ${column}` : `column ${column}`;
    super(`${reason} (at ${position} of \`${summarise(source, 120)}\`)`);
  }
}

/** What an operator or a function throws. The evaluator adds the position. */
export class ValueError extends HandloomError {}

const MAX_STEPS = 5_000_000;
const CHARACTERS_A_STEP = 8;
const MAX_DATA_DEPTH = 200;

/** The work that one evaluation may still do. Whatever is read or built is paid for, which bounds memory too. */
export class Budget {
  private left = MAX_STEPS;

  spend(steps: number): void {
    this.left -= steps;
    if (this.left < 0) throw new ValueError(`The expression needs more than ${MAX_STEPS} steps. Give it less data.`);
  }

  spendOnText(length: number): void {
    this.spend(1 + length / CHARACTERS_A_STEP);
  }

  /** Pays for a value as if written out. `[a, a]` is cheap to build, and doubles each time it is nested. */
  spendOnWhole(value: unknown, depth = 0): void {
    if (depth > MAX_DATA_DEPTH) throw new ValueError(`A value may nest ${MAX_DATA_DEPTH} levels deep.`);
    this.spendOnText(typeof value === "string" ? value.length : 0);
    if (Array.isArray(value)) {
      for (const item of value) this.spendOnWhole(item, depth + 1);
    } else if (typeof value === "object" && value !== null) {
      for (const [key, item] of Object.entries(value)) {
        this.spendOnText(key.length);
        this.spendOnWhole(item, depth + 1);
      }
    }
  }
}

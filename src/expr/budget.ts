import { ValueError } from "./errors.js";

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

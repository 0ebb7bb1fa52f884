import { plural } from "../core/index.js";
import type { Budget } from "./budget.js";
import { ValueError } from "./errors.js";
import { isMap, typeOf } from "./values.js";

/** A function that expressions can call. It pays `args.budget` for whatever it builds beyond its arguments' size. */
export type ExprFunction<Context = unknown> = (args: Args, context: Context) => unknown;

/** A call's arguments. Taking one checks its type and pays for reading it. A fallback makes it optional. */
export class Args {
  /** How many of the arguments the function has asked for. */
  private wanted = 0;

  constructor(
    private readonly name: string,
    readonly values: unknown[],
    readonly budget: Budget,
  ) {}

  /** Any value, to be passed on but not read. */
  any(index: number): unknown {
    return this.take(index) ?? null;
  }

  /** Any value, to be read to its full depth. */
  whole(index: number): unknown {
    this.budget.spendOnWhole(this.values[index]);
    return this.any(index);
  }

  text(index: number, fallback?: string): string {
    const value = this.take(index) ?? fallback;
    if (typeof value !== "string") return this.refuse(index, "a string");
    this.budget.spendOnText(value.length);
    return value;
  }

  number(index: number): number {
    const value = this.take(index);
    return typeof value === "number" ? value : this.refuse(index, "a number");
  }

  integer(index: number, fallback?: number): number {
    const value = this.take(index) ?? fallback;
    return Number.isInteger(value) ? (value as number) : this.refuse(index, "an integer");
  }

  list(index: number): unknown[] {
    const value = this.take(index);
    if (!Array.isArray(value)) return this.refuse(index, "an array");
    this.budget.spend(value.length);
    return value;
  }

  map(index: number): Record<string, unknown> {
    const value = this.take(index);
    if (!isMap(value)) return this.refuse(index, "a map");
    this.budget.spend(Object.keys(value).length);
    return value;
  }

  /** After the call: an argument that it never looked at would be dropped without a word. */
  refuseExtra(): void {
    if (this.values.length <= this.wanted) return;
    throw new ValueError(`${this.name}() takes ${plural(this.wanted, "argument")} but got ${this.values.length}.`);
  }

  private take(index: number): unknown {
    this.wanted = Math.max(this.wanted, index + 1);
    return this.values[index];
  }

  refuse(index: number, wanted: string): never {
    const found = index < this.values.length ? typeOf(this.values[index]) : "nothing";
    throw new ValueError(`${this.name}() needs ${wanted} as argument ${index + 1} but got ${found}.`);
  }
}

import type { Args, ExprFunction } from "../args.js";

const MAX_PLACES = 15;

/** Every number among the arguments, in arrays too, in rising order. */
function numbersOf(args: Args): number[] {
  const numbers = args.values.flatMap((_, index) => {
    const values = [args.whole(index)].flat(Infinity);
    return values.every((value) => typeof value === "number") ? values : args.refuse(index, "numbers");
  });
  return numbers.sort((a, b) => a - b);
}

function mean(numbers: number[]): number {
  return numbers.reduce((sum, number) => sum + number, 0) / (numbers.length || 1);
}

function median(sorted: number[]): number {
  return mean(sorted.slice(Math.ceil(sorted.length / 2) - 1, Math.floor(sorted.length / 2) + 1));
}

/** Halves go away from zero. The point is moved in the decimal text, since 1.005 * 100 is just under 100.5. */
function round(args: Args): number {
  const [number, places] = [args.number(0), args.integer(1, 0)];
  if (Math.abs(places) > MAX_PLACES) args.refuse(1, `at most ${MAX_PLACES} places`);
  if (!Number.isFinite(number)) return number;
  const moved = (value: number, by: number): number => {
    const [digits, exponent] = value.toExponential().split("e");
    return Number(`${digits}e${Number(exponent) + by}`);
  };
  const whole = Math.round(moved(Math.abs(number), places));
  return Number.isFinite(whole) ? Math.sign(number) * moved(whole, -places) : number;
}

/** Works on 64 bits, as Go does. */
function bitwise(apply: (a: bigint, b: bigint) => bigint): ExprFunction {
  return (args) => Number(BigInt.asIntN(64, apply(BigInt(args.integer(0)), BigInt(args.integer(1)))));
}

function shift(apply: (a: bigint, places: bigint) => bigint): ExprFunction {
  const shifted = bitwise((a, places) => apply(a, places > 64n ? 64n : places));
  return (args) => (args.integer(1) < 0 ? args.refuse(1, "a count of 0 or more") : shifted(args, undefined));
}

export const NUMBER_FUNCTIONS: Record<string, ExprFunction> = {
  max: (args) => numbersOf(args).at(-1),
  min: (args) => numbersOf(args)[0],
  mean: (args) => mean(numbersOf(args)),
  median: (args) => median(numbersOf(args)),
  abs: (args) => Math.abs(args.number(0)),
  log2: (args) => Math.log2(args.number(0)),
  ceil: (args) => Math.ceil(args.number(0)),
  floor: (args) => Math.floor(args.number(0)),
  round,
  bitand: bitwise((a, b) => a & b),
  bitor: bitwise((a, b) => a | b),
  bitxor: bitwise((a, b) => a ^ b),
  bitnand: bitwise((a, b) => a & ~b),
  bitnot: (args) => -args.integer(0) - 1,
  bitshl: shift((a, places) => a << places),
  bitshr: shift((a, places) => a >> places),
  bitushr: shift((a, places) => BigInt.asUintN(64, a) >> places),
};

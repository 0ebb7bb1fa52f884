import { isBigNumber, isConstantNode, isFunctionNode, isOperatorNode, isParenthesisNode, type MathNode } from "mathjs";

/** About 300,000 digits. Larger results are left to the rounded arithmetic. */
const MAX_BITS = 1_000_000n;
const MAX_FACTORIAL = 20_000n;
const MAX_EXPONENT = 10_000;

type Operation = (a: bigint, b: bigint) => bigint | undefined;

const modulo = (a: bigint, b: bigint): bigint => ((a % b) + b) % b;
const abs = (a: bigint): bigint => (a < 0n ? -a : a);

/** By mathjs's name for each, and the number of operands. Undefined means that the result is no integer, or too large. */
const OPERATIONS: Record<string, Operation> = {
  "unaryMinus/1": (a) => -a,
  "abs/1": abs,
  "gcd/2": gcd,
  "factorial/1": (a) => (a >= 0n && a <= MAX_FACTORIAL ? factorial(a) : undefined),
  "add/2": (a, b) => a + b,
  "subtract/2": (a, b) => a - b,
  "multiply/2": (a, b) => a * b,
  "divide/2": (a, b) => (b !== 0n && a % b === 0n ? a / b : undefined),
  "dotDivide/2": (a, b) => (b === 0n ? undefined : (a - modulo(a, b)) / b),
  "mod/2": (a, b) => (b === 0n ? undefined : modulo(a, b)),
  "pow/2": (a, b) => (b >= 0n && BigInt(a.toString(2).length) * b <= MAX_BITS ? a ** b : undefined),
};

/** The value of a tree that stays within the integers, to the last digit. */
export function integerOf(node: MathNode): bigint | undefined {
  if (isParenthesisNode(node)) return integerOf(node.content);
  if (isConstantNode(node)) {
    const value: unknown = node.value;
    return isBigNumber(value) && value.isInteger() && value.e <= MAX_EXPONENT ? BigInt(value.toFixed()) : undefined;
  }
  if (!isOperatorNode(node) && !isFunctionNode(node)) return undefined;
  const operation = OPERATIONS[`${node.fn}/${node.args.length}`];
  if (!operation) return undefined;
  const [a, b] = node.args.map(integerOf);
  return a === undefined || (b === undefined && node.args.length > 1) ? undefined : operation(a, b ?? 0n);
}

function gcd(a: bigint, b: bigint): bigint {
  let [kept, rest] = [a, b];
  while (rest !== 0n) [kept, rest] = [rest, kept % rest];
  return abs(kept);
}

function factorial(n: bigint): bigint {
  let product = 1n;
  for (let factor = 2n; factor <= n; factor++) product *= factor;
  return product;
}

import { all, type BigNumber, create, type FactoryFunctionMap, type MathNode } from "mathjs";
import { messageOf } from "../../core/index.js";
import { serve } from "../../host/processes/workers/serve.js";
import { integerOf } from "./integers.js";
import { FLOOR_DIVISION, respell } from "./spelling.js";

/** Digits: those that are worked with, those that rounding errors do not reach, and those shown of an endless result. */
const DIGITS = { working: 100, sound: 80, shown: 20 };
/** These would change the calculator for later calls, or evaluate text. */
const WITHHELD = ["import", "createUnit", "config", "reviver", "evaluate", "parse", "parser", "compile", "typed"];

const COMPARISONS = ["==", "!=", "<", "<=", ">", ">="];

/** `radians` and `degrees` are units too, so Python's functions of these names are put in only where they are called. */
const ANGLES = new Map([
  ["radians", "pi / 180"],
  ["degrees", "180 / pi"],
]);

const math = create(all as FactoryFunctionMap, {
  number: "BigNumber",
  precision: DIGITS.working,
  relTol: 10 ** -DIGITS.sound,
  absTol: 0,
});
math.import({
  ln: (x: BigNumber) => math.log(x),
  fabs: (x: BigNumber) => math.abs(x),
  trunc: (x: BigNumber) => math.fix(x),
  comb: (n: BigNumber, k: BigNumber) => math.combinations(n, k),
  perm: (n: BigNumber, k: BigNumber) => math.permutations(n, k),
  avg: (...values: BigNumber[]) => math.mean(...values),
});

const { mod, tan } = math;
math.import({ mod: soundRemainder, tan: soundTangent }, { override: true });

/** mathjs would answer both of these with a wrong number. */
function soundRemainder(x: BigNumber, y: BigNumber): BigNumber {
  if (math.isZero(y)) throw new Error("it divides by zero");
  if (x.e >= DIGITS.working) throw new Error(`a remainder is exact for numbers of up to ${DIGITS.working} digits`);
  return mod(x, y);
}

/** At a right angle, the error of pi's last digit would give a huge number. */
function soundTangent(angle: BigNumber): BigNumber {
  if (Number(math.abs(math.cos(angle))) < 10 ** -DIGITS.sound) throw new Error("a right angle has no tangent");
  return tan(angle);
}

function rewrite(node: MathNode): MathNode {
  if (math.isSymbolNode(node) && WITHHELD.includes(node.name)) throw new Error(`${node.name} is not available`);
  const integer = integerOf(node);
  if (integer !== undefined) return new math.ConstantNode(math.bignumber(String(integer)));
  if (math.isOperatorNode(node) && COMPARISONS.includes(node.op)) {
    // Long integers that differ only in their last digits would count as equal.
    const gap = integerOf(new math.OperatorNode("-", "subtract", node.args));
    if (gap !== undefined) return math.parse(`${gap} ${node.op} 0`);
  }

  const inner = node.map(rewrite);
  if (math.isOperatorNode(inner) && inner.op === FLOOR_DIVISION) return new math.FunctionNode("floor", [inner]);
  if (!math.isFunctionNode(inner)) return inner;
  const factor = ANGLES.get(inner.fn.name);
  return factor ? new math.OperatorNode("*", "multiply", [...inner.args, math.parse(factor)]) : inner;
}

function showNumber(number: BigNumber): string {
  if (!number.isFinite()) throw new Error("it divides by zero, or has no finite result");
  const sound = number.toSignificantDigits(DIGITS.sound);
  const isPlain = sound.e > -DIGITS.shown && sound.e < DIGITS.sound - DIGITS.shown;
  const show = (value: BigNumber): string => (isPlain ? value.toFixed() : value.toExponential());
  if (sound.precision() < DIGITS.sound - 10) return show(sound);
  return `≈${show(sound.toSignificantDigits(isPlain ? Math.max(DIGITS.shown, sound.e + 5) : DIGITS.shown))}`;
}

function calculate(expression: string): string {
  const tree = math.parse(respell(expression));
  const integer = integerOf(tree);
  if (integer !== undefined) return String(integer);

  const value: unknown = rewrite(tree).evaluate(new Map());
  const result = math.isResultSet(value) ? value.entries.at(-1) : value;
  if (result === undefined || typeof result === "function") throw new Error("it has no value");
  // sin(pi) is left with the error of pi's last digit.
  const isNoise = (number: BigNumber): boolean => number.e < -DIGITS.sound && /sin|cos|tan/.test(expression);
  return math.format(result, (number: number | BigNumber) => {
    if (!math.isBigNumber(number)) return math.format(number, { precision: 14 });
    return isNoise(number) ? "0" : showNumber(number);
  });
}

serve((expression: string): string => {
  try {
    return calculate(expression);
  } catch (error) {
    if (messageOf(error).includes("call stack"))
      throw new Error("The stack holds about 250 levels, and the expression nests deeper. Split it.");
    throw new Error(`Cannot calculate that: ${messageOf(error)}. Write an expression such as 2 * (3 + 4)^2.`);
  }
});

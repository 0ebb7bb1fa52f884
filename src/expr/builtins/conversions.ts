import { fromJson, integerOf, LongInt, summarise, toJson } from "../../core/index.js";
import type { Args, ExprFunction } from "../args.js";
import { ValueError } from "../errors.js";
import { textOf, typeOf } from "../values.js";

const INTEGER = /^[+-]?\d+$/;
const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;
const BASE64 = /^[A-Za-z\d+/]*={0,2}$/;

function refuse(text: string, wanted: string): never {
  throw new ValueError(`${JSON.stringify(summarise(text, 40))} is not ${wanted}.`);
}

function toNumber(args: Args, syntax: RegExp, wanted: string): number {
  if (args.any(0) instanceof LongInt) return Number(args.any(0));
  if (typeof args.any(0) !== "string") return args.number(0);
  const text = args.text(0);
  return syntax.test(text) ? Number(text) : refuse(text, wanted);
}

function int(args: Args): unknown {
  const value = args.any(0);
  if (value instanceof LongInt) return value;
  const number = toNumber(args, INTEGER, "an integer");
  return typeof value === "string" && Number.isFinite(number) ? integerOf(value) : Math.trunc(number);
}

function fromJSON(args: Args): unknown {
  const text = args.text(0);
  const value = fromJson(text);
  args.budget.spendOnWhole(value);
  return value === undefined ? refuse(text, "JSON") : value;
}

function fromBase64(args: Args): string {
  const text = args.text(0);
  return BASE64.test(text) ? Buffer.from(text, "base64").toString() : refuse(text, "Base64");
}

export const CONVERSION_FUNCTIONS: Record<string, ExprFunction> = {
  type: (args) => typeOf(args.any(0)),
  int,
  float: (args) => toNumber(args, DECIMAL, "a number"),
  string: (args) => textOf(args.whole(0)),
  toJSON: (args) => toJson(args.whole(0)),
  fromJSON,
  toBase64: (args) => Buffer.from(args.text(0)).toString("base64"),
  fromBase64,
};

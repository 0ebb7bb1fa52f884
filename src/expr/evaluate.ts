import type { ExprFunction } from "./args.js";
import { compile } from "./compile.js";

/** Runs an expression once, over plain data. To run one many times, compile it. */
export function evaluate(
  source: string,
  values: Record<string, unknown> = {},
  functions: Record<string, ExprFunction> = {},
): unknown {
  const variables = Object.fromEntries(Object.entries(values).map(([name, value]) => [name, () => value]));
  return compile(source, { variables, functions }).run(undefined);
}

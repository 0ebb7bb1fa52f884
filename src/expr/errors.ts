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

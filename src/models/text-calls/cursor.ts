/** A place in a text that moves forward over what it matches. */
export class Cursor {
  constructor(
    readonly text: string,
    public at = 0,
  ) {}

  /** Matches a sticky pattern here, or a global one anywhere ahead, and moves past it. */
  take(pattern: RegExp): RegExpExecArray | undefined {
    pattern.lastIndex = this.at;
    const match = pattern.exec(this.text) ?? undefined;
    if (match) this.at = pattern.lastIndex;
    return match;
  }
}

/** DeepSeek's `｜DSML｜`, or a namespace such as `minimax:`. */
export const PREFIX = String.raw`(?:[|｜]+DSML[|｜]+|\w+:)?`;
/** Tags that hold calls. */
export const WRAPPER = "(?:tool|function)_calls?";
/** Tags that hold what only a tool can say. */
export const RESULT = "(?:tool_response|tool_output|tool_result|function_results|observation)";

export const MARKUP_START = new RegExp(String.raw`<${PREFIX}(?:${WRAPPER}|${RESULT}|invoke|function)[\s=>]`, "i");
export const JSON_START = /^\s*[{[]/;

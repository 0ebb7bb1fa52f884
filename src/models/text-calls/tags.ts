/** DeepSeek's `｜DSML｜`, or a namespace such as `minimax:`. */
export const PREFIX = String.raw`(?:[|｜]+DSML[|｜]+|\w+:)?`;
/** Tags that hold calls. */
export const WRAPPER = "(?:tool|function)_calls?";
/** Tags that hold what only a tool can say. */
export const RESULT = "(?:tool_response|tool_output|tool_result|function_results|observation)";

export const MARKUP_START = new RegExp(String.raw`<${PREFIX}(?:${WRAPPER}|${RESULT}|invoke|function)[\s=>]`, "i");
export const JSON_START = /^\s*[{[]/;

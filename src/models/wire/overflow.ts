const OVERFLOWS = [
  /context[_ ](length|size|window|limit)[_ ](has been )?exceeded/i,
  /exceed(s|ed)?\b.{0,40}\bcontext[_ ](length|size|window|limit)|exceed_context_size/i,
  /maximum (context|prompt|model) length/i,
  /(prompt|input) (is )?too long/i,
  /input token count.{0,40}exceeds/i,
  /(greater|longer|larger) than the.{0,20} context (length|size|window)/i,
  /reduce the length of the (messages|input|prompt)/i,
  /exceeded model token limit|request_too_large/i,
  /prompt token count.{0,40}exceeds the limit|max_prompt_tokens_exceeded/i,
  /range of input length should be|maximum allowed input length/i,
  /context window exceeds limit|prompt exceeds max length|configured context size is|decoded body exceeds/i,
];

const STATED_LIMITS = [
  /"n_ctx":\s*(\d+)/,
  /tokens > (\d+) maximum/,
  /(\d+) maximum context length/,
  /(?:context|prompt|model) (?:length|size|window)(?: is| of)?(?: only)? \(?(\d+)/,
  /(?:tokens allowed|token limit:|configured limit of|exceeds the limit of|input length of) \(?(\d+)/,
  /input length should be \[\d+, ?(\d+)/i,
  /request too large.*?limit:? (\d+)/i,
];

/** Whether a server's error says that the input does not fit. Each backend has its own words for it. */
export function isOverflow(errorBody: string): boolean {
  return OVERFLOWS.some((pattern) => pattern.test(errorBody));
}

/** The window that an overflow error names, if it names one. */
export function statedLimit(errorBody: string): number | undefined {
  const text = errorBody.replace(/(?<=\d),(?=\d{3})/g, "");
  return STATED_LIMITS.map((pattern) => Number(pattern.exec(text)?.[1])).find((tokens) => tokens >= 256);
}

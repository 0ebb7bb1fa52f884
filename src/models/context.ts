/** Input windows by model family; the first match counts. Too high a figure costs one overflow, which corrects it. */
const FAMILIES: [RegExp, number][] = [
  [/claude/, 200_000],
  [/gemini/, 1_048_576],
  [/gpt-4\.1/, 1_047_576],
  [/gpt-[5-9]/, 272_000],
  [/(^|\/)o[134]\b/, 200_000],
  [/grok/, 256_000],
];

const UNKNOWN_WINDOW = 128_000;

export function contextTokensOf(model: string): number {
  return FAMILIES.find(([family]) => family.test(model.toLowerCase()))?.[1] ?? UNKNOWN_WINDOW;
}

const OVERFLOWS = [
  /context[_ ](length|size|window|limit)[_ ](has been )?exceeded/i,
  /exceed(s|ed)?\b.{0,40}\bcontext[_ ](length|size|window|limit)|exceed_context_size/i,
  /maximum (context|prompt|model) length/i,
  /(prompt|input) (is )?too long/i,
  /input token count.{0,40}exceeds/i,
  /(greater|longer|larger) than the.{0,20} context (length|size|window)/i,
  /reduce the length of the (messages|input|prompt)/i,
  /exceeded model token limit|request_too_large/i,
];

const STATED_LIMITS = [
  /"n_ctx":\s*(\d+)/,
  /tokens > (\d+) maximum/,
  /(\d+) maximum context length/,
  /(?:context|prompt|model) (?:length|size|window)(?: is| of)?(?: only)? \(?(\d+)/,
  /(?:tokens allowed|token limit:|configured limit of) \(?(\d+)/,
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

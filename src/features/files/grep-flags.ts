// The flags that other agents' search tools take, in the terms of ours.
import { type Arguments, foldName, quoteRegex, toBoolean } from "../../core/index.js";

/** What `search_local` can do that its schema does not show. */
export interface Unlisted {
  before?: number;
  after?: number;
  count?: boolean;
  /** One of ripgrep's file types. */
  type?: string;
}

type Meaning = (
  value: unknown,
) => (Arguments & { ignoresCase?: boolean; isLiteral?: boolean; isWord?: boolean }) | undefined;

const linesOf =
  (side: string): Meaning =>
  (value) =>
    /^\d+$/.test(String(value)) ? { [side]: Number(value) } : undefined;
const MODES: Record<string, Arguments> = {
  content: {},
  fileswithmatches: { files_only: true },
  count: { count: true },
};

/** By folded key. A value that has no meaning becomes a key of its own, which the result names. */
const MEANINGS: [RegExp, Meaning][] = [
  [/^(i|ignorecase|caseinsensitive)$/, (value) => ({ ignoresCase: toBoolean(value) })],
  [/^casesensitive$/, (value) => ({ ignoresCase: toBoolean(value) === false })],
  [/^(f|literal|fixedstrings)$/, (value) => ({ isLiteral: toBoolean(value) })],
  [/^(w|word|wordregexp|wholeword)$/, (value) => ({ isWord: toBoolean(value) })],
  [/^exclude(glob|pattern)?$/, (value) => ({ excluded: [value].flat().map((glob) => `!${glob}`) })],
  [/^(a|after|aftercontext|contextafter)$/, linesOf("after")],
  [/^(b|before|beforecontext|contextbefore)$/, linesOf("before")],
  [/^outputmode$/, (value) => MODES[foldName(String(value))]],
  [/^count$/, (value) => ({ count: toBoolean(value) })],
  [/^(n|linenumbers?)$/, (value) => (toBoolean(value) ? {} : undefined)],
];

export function withFlags(args: Arguments): Arguments {
  const parts = Object.entries(args).map(([key, value]) => {
    const meaning = MEANINGS.find(([names]) => names.test(foldName(key)))?.[1];
    return meaning ? (meaning(value) ?? { [`${key}=${String(value)}`]: value }) : { [key]: value };
  });
  const { ignoresCase, isLiteral, isWord, excluded, ...meant } = Object.assign({}, ...parts);
  if (excluded) meant.glob = [meant.glob ?? [], excluded].flat();
  if (!meant.query) return meant;
  const pattern = isLiteral ? quoteRegex(String(meant.query)) : meant.query;
  const whole = isWord ? String.raw`\b{start-half}(?:${pattern})\b{end-half}` : pattern;
  return { ...meant, query: ignoresCase ? `(?i)${whole}` : whole };
}

import { anyOf, maskOf, type Pass, startOfAny } from "./scanner.js";

/** Keys that their issuers made recognisable: the mask's name, the prefixes, and what must follow. */
const SHAPES: [name: string, prefixes: string[], rest: RegExp][] = [
  ["ANTHROPIC_KEY", ["sk-ant-"], /^[\w-]{24}/],
  ["OPENAI_KEY", ["sk-proj-", "sk-svcacct-", "sk-admin-"], /^[\w-]{24}/],
  ["API_KEY", ["sk-", "sk-or-v1-", "gsk_", "xai-", "pplx-", "tvly-", "tvly-dev-"], /^[A-Za-z\d]{32}/],
  ["GITHUB_TOKEN", ["ghp_", "gho_", "ghu_", "ghs_", "ghr_"], /^[A-Za-z\d]{30}/],
  ["GITHUB_TOKEN", ["github_pat_"], /^[A-Za-z\d]{22}\w{20}/],
  ["GITLAB_TOKEN", ["glpat-"], /^[\w-]{20}/],
  ["AWS_ACCESS_KEY", ["AKIA", "ASIA"], /^[A-Z\d]{16}$/],
  ["GOOGLE_API_KEY", ["AIza"], /^[\w-]{35}$/],
  ["SLACK_TOKEN", ["xoxb-", "xoxp-", "xoxa-", "xoxs-", "xapp-"], /^\d[\w-]{20}/],
  ["STRIPE_KEY", ["sk_live_", "rk_live_", "sk_test_", "whsec_"], /^[A-Za-z\d]{24}/],
  ["NPM_TOKEN", ["npm_"], /^[A-Za-z\d]{36}$/],
  ["PYPI_TOKEN", ["pypi-AgE"], /^[\w-]{50}/],
  ["HUGGING_FACE_TOKEN", ["hf_"], /^[A-Za-z\d]{34}$/],
  ["JWT", ["eyJ"], /^[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{16}/],
];

const MAX_LENGTH = 8192;
const PREFIXES = SHAPES.flatMap(([, prefixes]) => prefixes);
/** Not in the middle of a word, unless that is an escape such as `\n`, `%20` or a colour code. */
const START = String.raw`(?<=^|[^A-Za-z\d]|\\[nrt]|%[\dA-F]{2}|[[;]\d{1,3}m)`;
const STARTS_HERE = new RegExp(START, "y");
const KEY_START = new RegExp(`${START}(?:${anyOf(PREFIXES)})`, "g");
const KEY = String.raw`eyJ[\w.-]{0,${MAX_LENGTH}}(?<!\.)|(?:${anyOf(PREFIXES)})[\w-]{0,${MAX_LENGTH}}`;

/** Masks keys by their shape, except those that `isIgnored` lets through. */
export function shapePass(isIgnored: (value: string) => boolean): Pass {
  function replace(word: string): string {
    const [name] =
      SHAPES.find(([, prefixes, rest]) =>
        prefixes.some((prefix) => word.startsWith(prefix) && rest.test(word.slice(prefix.length))),
      ) ?? [];
    return name && !isIgnored(word) ? maskOf(name) : word;
  }
  return { pattern: new RegExp(`(?=${anyOf(PREFIXES)})${START}(?:${KEY})`, "g"), replace, undecidedAt };
}

/** Only the last word can still grow, and it matters only from where a key could start in it. */
function undecidedAt(text: string, from: number): number {
  const earliest = Math.max(from, text.length - 2 * MAX_LENGTH);
  let word = text.length;
  while (word > earliest && /[\w.-]/.test(text.charAt(word - 1))) word--;
  KEY_START.lastIndex = word;
  const started = KEY_START.exec(text);
  for (let at = startOfAny(PREFIXES, text, word); at < (started?.index ?? text.length); ) {
    STARTS_HERE.lastIndex = at;
    if (STARTS_HERE.test(text)) return at;
    at = startOfAny(PREFIXES, text, at + 1);
  }
  return started?.index ?? text.length;
}

const HEADERS = [
  ...["", "RSA ", "EC ", "DSA ", "OPENSSH ", "ENCRYPTED "].map((kind) => `-----BEGIN ${kind}PRIVATE KEY-----`),
  "-----BEGIN PGP PRIVATE KEY BLOCK-----",
];
const MASK = maskOf("PRIVATE_KEY");

/** The most that may stand between two lines of a key: line numbers, a file's name, quotes, `DEK-Info`. */
const MAX_GAP = 160;
const MIN_LINE = 40;
const BASE64 = "[A-Za-z0-9+/=]";
const GAP = `(?:(?!-----)[^]){0,${MAX_GAP}}?`;
const BLOCK = new RegExp(`(?:${anyOf(HEADERS)})(?:${GAP}${BASE64}{${MIN_LINE},512}){0,400}(?:${GAP}-----END)?`, "g");
const LINE = new RegExp(String.raw`(?<!\\)${BASE64}{${MIN_LINE},}`, "g");
const LAST_LINE = new RegExp(
  String.raw`(?<=\\[rn]|[^\\\w+/=])(?!\d+\b)${BASE64}{4,}(?=(?:\\[rn]|[^A-Za-z]){1,40}-----END$)`,
);

/** Masks a key line by line, so that line numbers stay true. Code that only mentions the header has no such lines. */
export const PRIVATE_KEYS: Pass = {
  pattern: BLOCK,

  replace(block) {
    const masked = block.replace(LINE, (line) => (/[A-Z]/.test(line) && !line.startsWith("=") ? MASK : line));
    return masked === block ? block : masked.replace(LAST_LINE, MASK);
  },

  undecidedAt(text, from) {
    BLOCK.lastIndex = from;
    for (let block = BLOCK.exec(text); block; block = BLOCK.exec(text)) {
      const mayGoOn = !block[0].endsWith("-----END") && text.length - BLOCK.lastIndex <= MAX_GAP + MIN_LINE;
      if (mayGoOn) return block.index;
    }
    return startOfAny(HEADERS, text, from);
  },
};

const URL_LOGIN = /:\/\/[^\s:/@"'<>]{0,256}:[^\s/"'<>]{1,512}@/g;
const UNFINISHED_URL = /:(\/(\/[^\s/"'<>]{0,770})?)?$/;
/** Words, and what a template fills in. */
const NO_PASSWORD = /^([a-z]+([-_][a-z]+)?|[A-Z_]+|\d{1,5}|[*.x]+|%\(?\w*\)?s)$|^\$[A-Za-z_]+$|\$\(|[{}]|\[redacted:/;

export function urlPass(isIgnored: (value: string) => boolean): Pass {
  return {
    pattern: URL_LOGIN,
    replace: (login) =>
      login.replace(/(?<=^:\/\/[^:]*:).+(?=@$)/, (password) =>
        NO_PASSWORD.test(password) || isIgnored(password) ? password : maskOf("URL_PASSWORD"),
      ),
    undecidedAt(text, from) {
      const start = Math.max(from, text.length - 780);
      return start + (UNFINISHED_URL.exec(text.slice(start))?.index ?? text.length - start);
    },
  };
}

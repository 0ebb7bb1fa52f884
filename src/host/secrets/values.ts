import { anyOf, maskOf, type Pass, startOfAny } from "./scanner.js";

const MIN_LENGTH = 8;
/** A regular expression cannot hold much more, so a longer value is masked in pieces. */
const PIECE = /.{8,8192}/gs;

const SECRET_NAME =
  /SECRET|TOKEN(?!IZ)|PASSW(OR)?D|PASSPHRASE|CREDENTIAL|(API|ACCESS)KEY|_PWD$|^WOLFRAM_APP_ID$|(^|_)(KEYS?|PASS|PAT|AUTH|AUTHORIZATION|PRIVATE|COOKIE)(_|$)/;
const ABOUT_A_SECRET =
  /PUBLIC|PUBLISHABLE|(KEY|CLIENT|TENANT)_ID$|_(FILE|PATH|DIR|SOCK|UR[LI]|HOST|DOMAIN|ENDPOINT|NAME|USER|USERNAME|EMAIL|TYPE|HEADER|PREFIX|ALGORITHM|MODEL)$/;

const WORD = "(?:[A-Z]?[a-z]{1,14}|[A-Z]{1,14})";
const WORDS = new RegExp(`^${WORD}(?:[-_. ]${WORD})?$`);
const NUMBER = /^[-+]?[\d.,:_]+[a-z]{0,2}$/;
const PLACEHOLDER = /^(<.*>|\$\{?[A-Z_]+\}?|\$\(.*\)|\[redacted:.*|(.)\2+|(your|change|replace)[-_ a-z]+)$/i;
const PATH = /^(~|\.{0,2})\/[\w.@/ -]*$|^unix:|^[\w./-]+\.(json|pem|key|sock|txt)$/;
/** Base64 can start with a slash too. */
const RANDOM = /^(?=.*\d)(?=.*[A-Z])[A-Za-z\d/]{32,}$/;

export function isSecretName(name: string): boolean {
  const words = normaliseName(name);
  return SECRET_NAME.test(words) && !ABOUT_A_SECRET.test(words);
}

/** `apiKey` and `api-key` as `API_KEY`. */
export function normaliseName(name: string): string {
  return name
    .replace(/([a-z])([A-Z])/g, "$1_$2")
    .replace(/\W+/g, "_")
    .toUpperCase();
}

/** Whether a value is rare enough that masking it everywhere hides nothing else. */
export function isSecretValue(value: string): boolean {
  if (value.length < MIN_LENGTH || [WORDS, NUMBER, PLACEHOLDER].some((kind) => kind.test(value))) return false;
  return !PATH.test(value) || RANDOM.test(value);
}

/** Masks each of the values, which map to their names. */
export function valuePass(known: Map<string, string>): Pass {
  const masks = new Map<string, string>();
  for (const [value, name] of known) {
    // A mask stands for itself, so that redacting twice never masks a part of one.
    if (maskOf(name).includes(value)) masks.set(maskOf(name), maskOf(name));
    for (const spelling of spellingsOf(value)) if (!masks.has(spelling)) masks.set(spelling, maskOf(name));
  }
  const spellings = [...masks.keys()];
  return {
    pattern: new RegExp(anyOf(spellings), "g"),
    replace: (match) => masks.get(match) ?? match,
    undecidedAt: (text, from) => startOfAny(spellings, text, from),
  };
}

function spellingsOf(value: string): string[] {
  const json = JSON.stringify(value).slice(1, -1);
  const form = new URLSearchParams({ value }).toString().slice("value=".length);
  const url = encodeURIComponent(Buffer.from(value).toString());
  const cell = value.replaceAll("|", "\\|");
  // Each line alone, since a view may put numbers between them. Armour and prose would match other text.
  const lines = value.split(/\r?\n/).map((line) => line.trim());
  const telling = lines.filter((line) => isSecretValue(line) && (/\d/.test(line) || !line.includes(" ")));
  return [value, json, json.replaceAll("/", "\\/"), url, form, cell, ...telling].flatMap(
    (each) => each.match(PIECE) ?? [],
  );
}

import { unescape as decodePercent } from "node:querystring";
import type { Environment } from "../../settings/settings.js";
import { anyOf, maskOf, type Pass, startOfAny } from "./scanner.js";

const MIN_LENGTH = 8;
/** A regular expression cannot hold much more, so a longer value is masked in pieces. */
const PIECE = /.{8,8192}/gs;

const MAX_ENCODED_BYTES = 256;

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
  const plain = [...masks.keys()];
  const encoded = [...known].flatMap(([value, name]) =>
    base64Forms(value).map((form) => [form, maskOf(name)] as const),
  );
  for (const [form, mask] of encoded) if (!masks.has(form)) masks.set(form, mask);
  // Base64 is often wrapped, at any place.
  const wrapped = encoded.map(([form]) => [...form].map((char) => (char === "+" ? "\\+" : char)).join("\\n?"));
  const spellings = [...masks.keys()];
  return {
    pattern: new RegExp([anyOf(plain), ...wrapped].join("|"), "g"),
    replace: (match) => masks.get(match) ?? masks.get(match.replaceAll("\n", "")) ?? match,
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

export type Secret = [name: string, value: string];

const URL_PASSWORD = /:\/\/[^\s:/@]*:([^\s/]+)@/g;

const URL_PARAMETER = /[?&;]([\w-]+)=([^\s&;#]+)/g;

export function secretsOfVariables(variables: Environment): Secret[] {
  return Object.entries(variables).flatMap(([name, value = ""]) => secretsIn(name, value, isSecretName(name)));
}

/** A URL's password is a secret under any name. */
export function secretsIn(name: string, text: string, isSecret: boolean): Secret[] {
  const passwords = [...text.matchAll(URL_PASSWORD)].map(([, password = ""]) => password);
  const parameters = [...text.matchAll(URL_PARAMETER)].flatMap(([, key = "", value = ""]) =>
    isSecretName(key) ? [value] : [],
  );
  const inUrl = [...passwords, ...parameters].flatMap((value) => [value, decodePercent(value)]);
  const whole = isSecret ? [text.trim().replace(/^(Bearer|Basic|Token) +/i, "")] : [];
  return [...whole, ...inUrl].filter(isSecretValue).map((value) => [name, value]);
}

/** What a value becomes inside base64, at each of the three places where it can start, less the ends that its neighbours share. */
function base64Forms(value: string): string[] {
  const bytes = Buffer.from(value).subarray(0, MAX_ENCODED_BYTES);
  return [0, 1, 2].flatMap((offset) => {
    const padded = Buffer.concat([Buffer.alloc(offset), bytes]);
    const cut = (text: string): string => text.slice(Math.ceil((offset * 4) / 3), Math.floor((padded.length * 4) / 3));
    return [...new Set([cut(padded.toString("base64")), cut(padded.toString("base64url"))])];
  });
}

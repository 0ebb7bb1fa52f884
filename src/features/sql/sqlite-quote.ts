// The driver ends a text at its first NUL, and nothing shows that. So SQLite is asked for each text as a JSON string.
import { outline, type SqlToken, statementsOf, textOfTokens, tokenise } from "./tokens.js";

const SELECTS = /^(SELECT|VALUES|WITH)$/;

/** A statement that gives the same rows, with their texts quoted. Undefined for PRAGMA and EXPLAIN, which give no data. */
export function quotingTexts(sql: string, columns: string[]): string | undefined {
  const [tokens = []] = statementsOf(tokenise(sql, "sqlite"));
  const verb = outline(tokens.slice(0, 1));
  if (verb === "EXPLAIN") return undefined;
  const [change = [], returned] = splitAt("RETURNING", tokens);
  if (!returned) return SELECTS.test(verb) ? selectQuoted(textOfTokens(tokens), columns.length) : undefined;

  // A change cannot be a subquery, but each thing that it returns can.
  const items = splitAt(",", returned);
  const stars = items.filter((item) => outline(item) === "*").length;
  const names = columns.map((name) => `"${name.replaceAll('"', '""')}"`);
  const values: string[] = [];
  for (const item of items) {
    if (outline(item) !== "*") values.push(textOfTokens(item));
    else values.push(...names.slice(values.length, values.length + (names.length - items.length + stars) / stars));
  }
  return `${textOfTokens(change)} RETURNING ${values.map((value) => `(${selectQuoted(`SELECT ${value}`, 1)})`).join()}`;
}

/** The OFFSET has each value worked out only once. json_quote would pass JSON through, unless it is joined to a text. */
function selectQuoted(select: string, count: number): string {
  const names = Array.from({ length: count }, (_, at) => `c${at}`);
  const cells = names.map((name) => `iif(typeof(${name}) = 'text', json_quote(${name} || ''), ${name})`);
  return `WITH "whole rows"(${names.join()}) AS (${select}\n)
    SELECT ${cells.join()} FROM (SELECT * FROM "whole rows" LIMIT -1 OFFSET 0)`;
}

/** Only outside parentheses. */
function splitAt(separator: string, tokens: SqlToken[]): SqlToken[][] {
  const parts: SqlToken[][] = [[]];
  let depth = 0;
  for (const token of tokens) {
    depth += Number(token.text === "(") - Number(token.text === ")");
    if (depth === 0 && token.text.toUpperCase() === separator) parts.push([]);
    else parts.at(-1)?.push(token);
  }
  return parts;
}

// The headers and the body of an httpClient, with blocks that stay data.
import { tryJson } from "../../core/schema.js";
import { textOf } from "../../expr/values.js";
import type { Headers } from "../../host/net/headers.js";
import { FORM } from "../../services/web/payload.js";
import { compileValue } from "../engine/fields.js";
import type { Scope } from "../engine/scope.js";
import { type Block, compileTemplate, type Evaluate, isCallOf } from "../engine/template.js";
import type { Field } from "../format/field.js";
import { encodePart } from "./http-client-url.js";

type Escape = (value: unknown, block: Block, before: string) => string;

const asText: Escape = (value) => textOf(value);
const inCookie: Escape = (value) => textOf(value).replaceAll(";", "%3B");
const inXml: Escape = (value) => textOf(value).replace(/[<>&"']/g, (character) => `&#${character.charCodeAt(0)};`);
const inForm: Escape = (value, block) =>
  isCallOf(block.tree, "urlencode") ? textOf(value) : encodePart(textOf(value));

const inJson: Escape = (value, block, before) => {
  const isInString = before.replace(/\\./gs, "").split('"').length % 2 === 0;
  if (isInString) return JSON.stringify(textOf(value)).slice(1, -1);
  return isCallOf(block.tree, "json", "toJSON") ? textOf(value) : JSON.stringify(value ?? null);
};

/** A line break, which would start another header, is refused when the request is sent. */
export function compileHeaders(field: Field): Evaluate<Headers> {
  const values = field.entries().map(([name, value]) => [name.toLowerCase(), compileEscaped(value)] as const);
  return (scope) =>
    Object.fromEntries(values.map(([name, fill]) => [name, fill(scope, name === "cookie" ? inCookie : asText)]));
}

/** Text with blocks in it is a document of the content type, and its blocks are escaped as that type needs. */
export function compileBody(field: Field): (scope: Scope, contentType: string) => unknown {
  const text = typeof field.value === "string" ? field.value.trim() : "";
  const isOneBlock = text.lastIndexOf("{{") === 0 && text.endsWith("}}");
  const isDocument = text.includes("{{") && !isOneBlock;
  const fill = isDocument ? compileEscaped(field) : compileValue(field);
  const looksLikeJson = /^(\[|\{(?!\{))/.test(text);

  return (scope, contentType) => {
    if (contentType.startsWith(FORM)) return fill(scope, inForm);
    if (!contentType.includes("json")) return fill(scope, /xml|html/.test(contentType) ? inXml : asText);
    const data = fill(scope, looksLikeJson ? inJson : asText);
    const isJsonAlready =
      typeof data === "string" && (looksLikeJson || (!isDocument && tryJson(data) instanceof Object));
    return typeof data === "string" && !isJsonAlready ? JSON.stringify(data) : data;
  };
}

function compileEscaped(field: Field): (scope: Scope, escaped: Escape) => string {
  const { pieces, whole } = compileTemplate(field);
  return (scope, escaped) =>
    pieces.reduce<string>((text, piece) => {
      if (typeof piece === "string") return text + piece;
      return text + (piece.raw || whole ? asText : escaped)(piece.evaluate(scope), piece, text);
    }, "");
}

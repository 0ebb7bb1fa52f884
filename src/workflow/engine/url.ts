// A URL whose blocks stay data: each fills the part in which it stands, and cannot reach into another.
import { summarise, ToolError } from "../../core/index.js";
import { type Node, nodesOf } from "../../expr/tree.js";
import { textOf } from "../../expr/values.js";
import type { Field } from "../format/field.js";
import { type Block, compileTemplate, type Evaluate, isCallOf } from "./template.js";

/** Text that has not yet come to the path. */
const IN_ORIGIN = /^[^/?#]*(\/+[^/?#]*)?$/;
const LABELS = /^[\p{L}\p{N}_.-]+$/u;
const HOST_AND_PORT = /^([\p{L}\p{N}_.-]+|\[[\da-f:.]+\])(:\d+)?$/iu;

/** `isTrusted` says that the author alone chose the scheme, the host and the port. */
export interface UrlTarget {
  url: string;
  isTrusted: boolean;
}

export function encodePart(value: string): string {
  // The round trip replaces half a surrogate pair, which cannot be encoded.
  return encodeURIComponent(Buffer.from(value).toString());
}

export function compileUrl(field: Field): Evaluate<UrlTarget> {
  const { pieces, whole } = compileTemplate(field);
  const areOwn = pieces.map((piece) => typeof piece === "string" || isFromAuthor(piece));

  return (scope) => {
    const values = pieces.map((piece) => (typeof piece === "string" ? piece : textOf(piece.evaluate(scope))));
    const ownTextAfter = (index: number): string => values.filter((_, at) => at > index && areOwn[at]).join("");
    let url = "";
    let isTrusted = true;
    // The same URL with a plain word for each value.
    let outline = "";
    for (const [index, piece] of pieces.entries()) {
      const [value = "", isOwn = false] = [values[index], areOwn[index]];
      const isInOrigin = IN_ORIGIN.test(url);
      const isCode = typeof piece === "string" || piece.raw || whole !== undefined || (isInOrigin && isOwn);
      let placed: UrlTarget;
      if (isCode) placed = { url: value, isTrusted: isOwn || !isInOrigin };
      else if (isInOrigin) placed = placeInOrigin(value, url.trim(), ownTextAfter(index).trim());
      else placed = { url: isCallOf(piece.tree, "urlencode") ? value : encodePart(value), isTrusted: true };
      url += placed.url;
      isTrusted &&= placed.isTrusted;
      outline += isCode ? value : "x";
    }
    // No encoding keeps a parser from following these.
    if (countDotSegments(url) > countDotSegments(outline))
      throw new ToolError("A value cannot be . or .. in a URL's path.");
    return { url: url.trim(), isTrusted };
  };
}

/** A value that stands before the path, as its piece of the URL. */
function placeInOrigin(value: string, before: string, after: string): UrlTarget {
  if (/^[^/?#]*@/.test(after)) return { url: encodePart(value), isTrusted: true };
  const endsOrigin = /^([/?#]|$)/.test(after);
  if (endsOrigin && before === "") return { url: value.replace(/[?#]/g, encodePart), isTrusted: false };
  // As in `https://example.com{{ path }}`, where the value must not lengthen the host.
  const isPath = endsOrigin && !/[/.:@-]$/.test(before);
  if (isPath && /^(\/|$)/.test(value)) return { url: value.split("/").map(encodePart).join("/"), isTrusted: true };
  const shape = endsOrigin && /[/@]$/.test(before) ? HOST_AND_PORT : LABELS;
  if (!isPath && shape.test(value)) return { url: value, isTrusted: false };
  const wanted = isPath ? "a path that starts with /" : "a part of a host's name";
  throw new ToolError(
    `${JSON.stringify(summarise(value, 80))} cannot be used at that place in the URL. Give ${wanted}.`,
  );
}

/** Whether a block reads nothing but the environment and config.yaml. */
function isFromAuthor({ tree }: Block): boolean {
  const isOwn = (node: Node): boolean => {
    if (node.type === "name") return node.name === "config";
    if (node.type !== "call") return node.type !== "method";
    const [name, source] = node.args.map((argument) => (argument.type === "literal" ? argument.value : undefined));
    if (node.name === "get") return source === "env" || String(name).startsWith("config.");
    return ["env", "default", "raw"].includes(node.name);
  };
  return tree !== undefined && nodesOf(tree).every(isOwn);
}

function countDotSegments(url: string): number {
  const [path = ""] = url.split(/[?#]/);
  return path.split("/").filter((segment) => /^(\.|%2e){1,2}$/i.test(segment.trim())).length;
}

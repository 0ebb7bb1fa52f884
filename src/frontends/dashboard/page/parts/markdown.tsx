// A model's reply, laid out. It never becomes markup: HTML, links and images stay the text that they were written as.
import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";
import { type ComponentChildren, h, type JSX } from "preact";
import { useMemo } from "preact/hooks";

/** Some texts take the square of their length to parse. */
const MAX_CHARACTERS = 30_000;
const TAGS = { paragraph: "p", heading: "h3", blockquote: "blockquote", strong: "b", em: "i", del: "s" } as const;

export function Markdown({ text }: { text: string }): JSX.Element {
  return <div class="said">{useMemo(() => layOut(text), [text])}</div>;
}

function layOut(text: string): ComponentChildren {
  try {
    return text.length > MAX_CHARACTERS ? text : nodesOf(Lexer.lex(text));
  } catch {
    // It is nested too deeply.
    return text;
  }
}

const nodesOf = (tokens: Token[]): ComponentChildren[] => (tokens as MarkedToken[]).map(nodeOf);

function nodeOf(token: MarkedToken): ComponentChildren {
  switch (token.type) {
    case "space":
      return null;
    case "escape":
      return token.text;
    case "text":
      return token.tokens ? nodesOf(token.tokens) : token.raw;
    case "codespan":
      return <code>{token.text}</code>;
    case "code":
      return <pre>{token.text}</pre>;
    case "hr":
      return <hr />;
    case "list":
      return h(token.ordered ? "ol" : "ul", { start: token.start || undefined }, token.items.map(itemOf));
    case "table":
      return h("table", {}, rowOf("th", token.header), ...token.rows.map((cells) => rowOf("td", cells)));
    default:
      return token.type in TAGS && "tokens" in token
        ? h(TAGS[token.type as keyof typeof TAGS], {}, nodesOf(token.tokens))
        : token.raw;
  }
}

function itemOf({ task, checked, tokens }: Tokens.ListItem): JSX.Element {
  return h("li", {}, task && (checked ? "☑ " : "☐ "), nodesOf(tokens));
}

function rowOf(tag: "th" | "td", cells: Tokens.TableCell[]): JSX.Element {
  return h("tr", {}, ...cells.map(({ tokens }) => h(tag, {}, nodesOf(tokens))));
}

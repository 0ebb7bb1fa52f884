import { ExprError } from "./errors.js";
import { syntaxAdvice } from "./habits.js";
import { type Token, tokenize } from "./tokens.js";
import type { Node } from "./tree.js";

const MAX_LENGTH = 100_000;
const MAX_NESTING = 200;

const ORDERINGS = ["<", "<=", ">", ">="];
const NEGATABLE = ["in", "matches", "contains", "startsWith", "endsWith"];
const POWERS = ["**", "^"];
/** From the loosest to the tightest. The rows of the prefix operators are empty. */
const LEVELS = [
  ["|"],
  ["or", "||"],
  ["and", "&&"],
  ["==", "!=", ...ORDERINGS, ...NEGATABLE, "not"],
  [".."],
  ["+", "-"],
  [],
  ["*", "/", "%"],
  [],
  POWERS,
  ["??"],
];
const NOT_LEVEL = 6;
const SIGN_LEVEL = 8;
const LEVEL_OF = new Map(LEVELS.flatMap((operators, level) => operators.map((operator) => [operator, level])));
const SYMBOL_FOR: Record<string, string> = { and: "&&", or: "||", "^": "**" };
const CONSTANTS = new Map([
  ["true", true],
  ["false", false],
  ["nil", null],
  ["null", null],
]);

export function parse(source: string): Node {
  if (source.length > MAX_LENGTH) throw new ExprError(`An expression may have ${MAX_LENGTH} characters.`, source, 0);
  return new Parser(source).program();
}

class Parser {
  private readonly tokens: Token[];
  private position = 0;
  private nesting = 0;

  constructor(private readonly source: string) {
    this.tokens = tokenize(source);
  }

  program(): Node {
    const node = this.sequence();
    return this.peek().type === "end" ? node : this.fail("an operator");
  }

  private sequence(): Node {
    const first = this.expression();
    if (!this.take(";") || this.peek().type === "end" || this.sees("}") || this.sees(")")) return first;
    return { type: "sequence", first, rest: this.nested(() => this.sequence()), at: first.at };
  }

  private expression(): Node {
    return this.nested(() => {
      const { at } = this.peek();
      if (this.take("let")) return this.binding(at);
      if (this.take("if")) return this.ifElse(at);
      const condition = this.operation(0);
      if (!this.take("?")) return condition;
      const yes = this.sees(":") ? undefined : this.expression();
      this.expect(":");
      const no = this.expression();
      return { type: "if", condition, yes: yes ?? { type: "literal", value: true, at }, no, at };
    });
  }

  private binding(at: number): Node {
    const name = this.word();
    this.expect("=");
    const value = this.expression();
    this.expect(";");
    return { type: "let", name, value, body: this.sequence(), at };
  }

  private ifElse(at: number): Node {
    const condition = this.expression();
    const yes = this.block();
    this.expect("else");
    return { type: "if", condition, yes, no: this.sees("if") ? this.expression() : this.block(), at };
  }

  private block(): Node {
    this.expect("{");
    const node = this.sequence();
    this.expect("}");
    return node;
  }

  /** An operand, and the operators after it that bind at least as tightly as `floor`. */
  private operation(floor: number): Node {
    let left = this.operand();
    let lastOrdered: Node | undefined;
    for (;;) {
      const { type, text, at } = this.peek();
      const level = type === "string" ? undefined : LEVEL_OF.get(text);
      if (level === undefined || level < floor) return left;
      this.position++;
      if (text === "|") {
        const [start, name] = [this.peek().at, this.word()];
        // As in Jinja2, `name | upper` needs no brackets.
        left = { type: "call", at: start, name, args: [left, ...(this.sees("(") ? this.arguments() : [])] };
        continue;
      }
      const operator = text === "not" ? this.negatable() : text;
      const right = this.nested(() => this.operation(POWERS.includes(operator) ? level : level + 1));
      const isOrdering = ORDERINGS.includes(operator);
      // `a < b < c` means `a < b && b < c`.
      if (isOrdering && lastOrdered) left = binary("&&", left, binary(operator, lastOrdered, right, at), at);
      else left = binary(SYMBOL_FOR[operator] ?? operator, left, right, at);
      if (text === "not") left = { type: "unary", operator: "!", operand: left, at };
      lastOrdered = isOrdering ? right : undefined;
    }
  }

  private negatable(): string {
    return NEGATABLE.some((word) => this.sees(word)) ? this.word() : this.fail(`one of ${NEGATABLE.join(", ")}`);
  }

  private operand(): Node {
    const { text, at } = this.peek();
    const isNot = this.take("!") || this.take("not");
    if (!isNot && !this.take("-") && !this.take("+")) return this.members(this.primary());
    const operand = this.nested(() => this.operation(isNot ? NOT_LEVEL : SIGN_LEVEL));
    return { type: "unary", operator: isNot ? "!" : text, operand, at };
  }

  private primary(): Node {
    const { type, text, at } = this.peek();
    // `.field` is short for `#.field`.
    if (this.sees(".")) return { type: "name", name: "#", at };
    if (this.take("[")) return { type: "array", items: this.list("]", () => this.expression()), at };
    if (this.take("{")) return { type: "map", entries: this.list("}", () => this.entry()), at };
    if (this.take("(")) {
      const inner = this.sequence();
      this.expect(")");
      return inner;
    }
    if (type === "symbol" || type === "end") return this.fail("a value");
    this.position++;
    if (type === "string") return { type: "literal", value: text, at };
    if (type === "number") return numberNode(text.replaceAll("_", ""), at);
    const value = CONSTANTS.get(text);
    if (value !== undefined) return { type: "literal", value, at };
    return this.sees("(") ? { type: "call", name: text, args: this.arguments(), at } : { type: "name", name: text, at };
  }

  private entry(): [Node, Node] {
    const { type, at } = this.peek();
    const key: Node = type === "word" ? { type: "literal", value: this.word(), at } : this.primary();
    this.expect(":");
    return [key, this.expression()];
  }

  private members(start: Node): Node {
    let target = start;
    // After a `?.` the rest of the chain is optional too.
    let optional = false;
    for (;;) {
      const isOptional = this.take("?.");
      optional ||= isOptional;
      if (this.sees("[")) target = this.index(target, optional);
      else if (isOptional || this.take(".")) target = this.field(target, optional);
      else return target;
    }
  }

  private field(target: Node, optional: boolean): Node {
    const { at } = this.peek();
    const name = this.word();
    if (this.sees("(")) return { type: "method", target, name, args: this.arguments(), optional, at };
    return { type: "member", target, key: { type: "literal", value: name, at }, optional, at };
  }

  private index(target: Node, optional: boolean): Node {
    const { at } = this.peek();
    const open: Node = { type: "literal", value: null, at };
    this.expect("[");
    const from = this.sees(":") ? open : this.expression();
    const isSlice = this.take(":");
    const to = isSlice && !this.sees("]") ? this.expression() : open;
    this.expect("]");
    if (isSlice) return { type: "slice", target, from, to, optional, at };
    return { type: "member", target, key: from, optional, at };
  }

  private arguments(): Node[] {
    this.expect("(");
    return this.list(")", () => (this.seesPredicate() ? this.block() : this.expression()));
  }

  /** Braces around an argument hold a predicate, unless they are empty or open with `key:`. */
  private seesPredicate(): boolean {
    return this.sees("{") && !this.sees("}", 1) && !this.sees(":", 2);
  }

  private list<Item>(closer: string, item: () => Item): Item[] {
    const items: Item[] = [];
    while (!this.take(closer)) {
      items.push(item());
      if (!this.take(",") && !this.sees(closer)) this.fail(`a comma or ${closer}`);
    }
    return items;
  }

  private nested(read: () => Node): Node {
    if (++this.nesting > MAX_NESTING) {
      throw new ExprError(`An expression may nest ${MAX_NESTING} levels deep.`, this.source, this.peek().at);
    }
    const node = read();
    this.nesting--;
    return node;
  }

  private peek(ahead = 0): Token {
    return this.tokens[this.position + ahead] ?? { type: "end", text: "", at: this.source.length };
  }

  private sees(text: string, ahead = 0): boolean {
    const token = this.peek(ahead);
    return token.text === text && token.type !== "string";
  }

  private take(text: string): boolean {
    const isThere = this.sees(text);
    if (isThere) this.position++;
    return isThere;
  }

  private expect(text: string): void {
    if (!this.take(text)) this.fail(text);
  }

  private word(): string {
    const { type, text } = this.peek();
    if (type !== "word") this.fail("a name");
    this.position++;
    return text;
  }

  private fail(wanted: string): never {
    const { type, text, at } = this.peek();
    const found = type === "end" ? "the end" : JSON.stringify(text.slice(0, 40));
    throw new ExprError(`Expected ${wanted} but found ${found}.${syntaxAdvice(this.source, at)}`, this.source, at);
  }
}

function binary(operator: string, left: Node, right: Node, at: number): Node {
  return { type: "binary", operator, left, right, at };
}

/** A literal holds no object, so an integer that a double would round is made from its digits. */
function numberNode(text: string, at: number): Node {
  if (!/^\d+$/.test(text) || Number.isSafeInteger(Number(text))) return { type: "literal", value: Number(text), at };
  return { type: "call", name: "int", args: [{ type: "literal", value: text, at }], at };
}

// The few styles that change what a text means.
import { positionOf } from "../markdown.js";
import type { Element } from "../tree.js";

export interface Look {
  isStruck?: boolean;
  /** For `shifted`. */
  position?: string;
}

const PLAIN: Look = {};
const STRUCK: Look = { isStruck: true };
const BY_TAG = new Map<string, Look>([
  ...["s", "del", "strike"].map((name): [string, Look] => [name, STRUCK]),
  ["sup", { position: "super" }],
  ["sub", { position: "sub" }],
]);
/** Some writers give a shift as a share of the line's height. */
const SHIFT = /vertical-align:\s*(super|sub|-?[2-9]\d%)/;
const MEANING = new RegExp(`line-through|${SHIFT.source}`);

/** The rules that carry meaning. A book's sheets are cut down to them once, for all its chapters. */
export function tellingRules(css: string): string[] {
  if (!MEANING.test(css)) return [];
  const rules = css.split("/*").map((piece, index) => (index === 0 ? piece : piece.slice(piece.indexOf("*/") + 2)));
  return rules
    .join("")
    .split("}")
    .filter((rule) => MEANING.test(rule));
}

/** How each element looks, by its tag, its own style, and the rules whose selector is one class. */
export function createLooks(rules: string[]): (element: Element) => Look {
  const byClass = new Map([["line-through", STRUCK]]);
  for (const rule of rules) {
    const [selectors = "", body = ""] = rule.split("{").slice(-2);
    for (const selector of selectors.split(/[,;]/)) {
      const name = /^\w*\.([\w-]+)$/.exec(selector.trim())?.[1];
      if (name) byClass.set(name, { ...byClass.get(name), ...lookIn(body) });
    }
  }
  const hasClass = new RegExp(`(^|\\s)(${[...byClass.keys()].join("|")})(\\s|$)`);

  return ({ name, attributes: { style, class: classes } }) => {
    let look = BY_TAG.get(name) ?? PLAIN;
    if (classes && hasClass.test(classes))
      look = Object.assign({}, look, ...classes.split(/\s+/).map((each) => byClass.get(each)));
    return style && MEANING.test(style) ? { ...look, ...lookIn(style) } : look;
  };
}

function lookIn(declarations: string): Look {
  const shift = SHIFT.exec(declarations)?.[1];
  return { ...(declarations.includes("line-through") && STRUCK), ...(shift && { position: positionOf(shift) }) };
}

import { oneLine } from "./markdown.js";
import { child, type Element, elementsOf, findAll, textIn } from "./tree.js";

/** Word's equations and MathML, as TeX. Their bare text would mislead: a half would read as `12`. */
export function formula(element: Element): string {
  const source = findAll(element, "annotation").find(({ attributes }) => attributes.encoding === "application/x-tex");
  const text = oneLine(source ? textIn(source) : tex(element));
  return text && `$${text}$`;
}

/** Signs that only tell a screen reader how to say a product or a list. */
const UNSEEN = /[\u2062-\u2064\u200B]/g;
const BRACES: Record<string, string> = { "⏞": "\\overbrace", "⏟": "\\underbrace" };

function tex(element: Element): string {
  const { name, attributes } = element;
  const parts = elementsOf(element).flatMap((part) =>
    /Pr$|^annotation|^del$|^mphantom$/.test(part.name) ? [] : tex(part),
  );
  const [first = "", second = "", third = ""] = parts;
  const sign = (key: string, usual: string): string =>
    escaped(child(child(element, `${name}Pr`), key)?.attributes.val ?? usual);
  const script = (mark: string, text: string): string => text && `${mark}{${text}}`;

  // An equation that was left as it was typed is TeX already.
  if (name === "t" && textIn(element).includes("\\")) return textIn(element);
  if (/^(t|mi|mn|mo)$/.test(name)) return escaped(textIn(element).replaceAll("\u2061", " ").replace(UNSEEN, ""));
  if (/^(ms|mtext)$/.test(name)) return textIn(element).trim() ? `\\text{${escaped(textIn(element))}}` : " ";
  // With no bar it is no quotient: n over k counts choices.
  if (sign("type", "") === "noBar" || /^0[a-z]*$/.test(attributes.linethickness ?? ""))
    return `{${first} \\atop ${second}}`;
  if (/^(f|mfrac)$/.test(name)) return `\\frac{${first}}{${second}}`;
  if (/^m(over|under)$/.test(name) && BRACES[second]) return `${BRACES[second]}{${first}}`;
  if (name === "groupChr") return `${BRACES[sign("chr", "⏟")] ?? sign("chr", "")}{${first}}`;
  if (/^(sSup|limUpp|msup|mover)$/.test(name)) return first + script("^", second);
  if (/^(sSub|limLow|msub|munder)$/.test(name)) return first + script("_", second);
  if (/^(sSubSup|msubsup|munderover)$/.test(name)) return first + script("_", second) + script("^", third);
  if (name === "sPre") return `{}${script("_", first)}${script("^", second)}${third}`;
  if (name === "mmultiscripts") {
    const at = elementsOf(element).findIndex((part) => part.name === "mprescripts");
    const scripts = (list: string[]): string => list.map((text, index) => script(index % 2 ? "^" : "_", text)).join("");
    return at < 0
      ? first + scripts(parts.slice(1))
      : `{}${scripts(parts.slice(at + 1))}${first}${scripts(parts.slice(1, at))}`;
  }
  if (name === "eqArr" && parts.length === 1) return first;
  if (/^(m|eqArr|mtable|mstack|mlongdiv)$/.test(name)) return `\\begin{matrix}${parts.join(" \\\\ ")}\\end{matrix}`;
  if (/^(mr|mtr)$/.test(name)) return parts.join(" & ");
  if (name === "nary") return `${sign("chr", "∫")}${script("_", first)}${script("^", second)} ${third}`;
  if (name === "acc") return first + sign("chr", "\u0302");
  if (name === "bar") return `\\overline{${first}}`;
  if (name === "rad") return `\\sqrt${first && `[${first}]`}{${second}}`;
  if (name === "mroot") return `\\sqrt[${second}]{${first}}`;
  if (name === "msqrt") return `\\sqrt{${parts.join("")}}`;
  if (name === "d") return sign("begChr", "(") + parts.join(sign("sepChr", "|")) + sign("endChr", ")");
  if (name === "mfenced")
    return (
      escaped(attributes.open ?? "(") + parts.join(attributes.separators?.[0] ?? ",") + escaped(attributes.close ?? ")")
    );
  return parts.join(name === "func" ? " " : "");
}

function escaped(text: string): string {
  return text.replace(/[{}$%]/g, "\\$&");
}

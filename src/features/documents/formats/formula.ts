import { oneLine } from "./markdown.js";
import { child, type Element, elementsOf, findAll, textIn } from "./tree.js";

/** Word's equations and MathML, as TeX. Their bare text would mislead: a half would read as `12`. */
export function formula(element: Element): string {
  const source = findAll(element, "annotation").find(({ attributes }) => attributes.encoding === "application/x-tex");
  const text = oneLine(source ? textIn(source) : tex(element));
  return text && `$${text}$`;
}

function tex(element: Element): string {
  const { name } = element;
  const parts = elementsOf(element).flatMap((part) => (/Pr$|^annotation|^del$/.test(part.name) ? [] : tex(part)));
  const [first = "", second = "", third = ""] = parts;
  const sign = (key: string, usual: string): string => child(child(element, `${name}Pr`), key)?.attributes.val ?? usual;
  const script = (mark: string, text: string): string => text && `${mark}{${text}}`;

  if (/^(t|mi|mn|mo|ms|mtext)$/.test(name)) return textIn(element);
  if (/^(f|mfrac)$/.test(name)) return `\\frac{${first}}{${second}}`;
  if (/^(sSup|limUpp|msup|mover)$/.test(name)) return first + script("^", second);
  if (/^(sSub|limLow|msub|munder)$/.test(name)) return first + script("_", second);
  if (/^(sSubSup|msubsup|munderover)$/.test(name)) return first + script("_", second) + script("^", third);
  if (/^(m|eqArr|mtable)$/.test(name)) return parts.join(" \\\\ ");
  if (/^(mr|mtr)$/.test(name)) return parts.join(" & ");
  if (name === "nary") return `${sign("chr", "∫")}${script("_", first)}${script("^", second)} ${third}`;
  if (name === "acc") return first + sign("chr", "\u0302");
  if (name === "bar") return `\\overline{${first}}`;
  if (name === "rad") return `\\sqrt${first && `[${first}]`}{${second}}`;
  if (name === "mroot") return `\\sqrt[${second}]{${first}}`;
  if (name === "msqrt") return `\\sqrt{${parts.join("")}}`;
  if (name === "d") return sign("begChr", "(") + parts.join(sign("sepChr", "|")) + sign("endChr", ")");
  if (name === "mfenced") return `(${parts.join(",")})`;
  return parts.join(name === "func" ? " " : "");
}

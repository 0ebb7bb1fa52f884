import { type ListLevel, type Numbering, nextLabel } from "../numbering.js";
import { inFont } from "../symbols.js";
import { child, type Element, findAll, indexBy } from "../tree.js";
import { isOn, setting } from "./docx-settings.js";

const NUMERALS: Record<string, string> = {
  ...{ lowerLetter: "aa", upperLetter: "AA", lowerRoman: "i", upperRoman: "I", decimalZero: "01", none: "" },
  ...{ chineseCounting: "一", chineseCountingThousand: "一", japaneseCounting: "一", taiwaneseCountingThousand: "一" },
};

interface List extends Numbering {
  /** The paragraph style that each depth belongs to. */
  styles: (string | undefined)[];
  /** The depths whose next item sets the count back. */
  restarts: Set<number>;
}

/** `sources` are a paragraph and its styles, the nearest first. */
type Labeller = (sources: Element[]) => { depth: number; label: string } | undefined;

/** Gives the label of each paragraph that is in a list. They must be shown to it in order. */
export function createLabeller(numbering: Element): Labeller {
  const definitions = indexBy(numbering, "abstractNum", "abstractNumId");
  const byListStyle = new Map([...definitions.values()].map((each) => [setting(each, "styleLink"), each]));
  // Lists with one definition share its count.
  const countsOf = new Map<Element | undefined, number[]>([...definitions.values()].map((each) => [each, []]));
  const elements = indexBy(numbering, "num", "numId");
  const lists = new Map<string | undefined, List>();

  function listOf(element: Element | undefined): List {
    const named = definitions.get(setting(element, "abstractNumId"));
    const listStyle = setting(named, "numStyleLink");
    const definition = (listStyle && byListStyle.get(listStyle)) || named;
    const list: List = { levels: [], styles: [], counts: countsOf.get(definition) ?? [], restarts: new Set() };
    const overrides = element && indexBy(element, "lvlOverride", "ilvl");
    for (const [index, usual] of findAll(definition, "lvl").entries()) {
      const depth = Number(usual.attributes.ilvl ?? index);
      const override = overrides?.get(String(depth));
      const [level, start] = [child(override, "lvl") ?? usual, setting(override, "startOverride")];
      list.levels[depth] = levelOf(level, start);
      list.styles[depth] = setting(level, "pStyle");
      if (start) list.restarts.add(depth);
    }
    return list;
  }

  return (sources) => {
    const nearest = (name: string): string | undefined =>
      sources.map((each) => setting(child(child(each, "pPr"), "numPr"), name)).find(Boolean);
    const id = nearest("numId");
    if (!id) return undefined;
    const list = lists.get(id) ?? listOf(elements.get(id));
    lists.set(id, list);
    const byStyle = sources
      .map(({ attributes }) => list.styles.indexOf(attributes.styleId ?? ""))
      .find((at) => at >= 0);
    const depth = Number(nearest("ilvl") ?? byStyle ?? 0);
    const number = list.restarts.delete(depth) ? list.levels[depth]?.start : undefined;
    const label = nextLabel(list, depth, number);
    return label === undefined ? undefined : { depth, label };
  };
}

function levelOf(level: Element, start = setting(level, "start")): ListLevel {
  // A format that only newer versions know comes first, and the last is one for the rest.
  const format = findAll(level, "numFmt").at(-1)?.attributes.val ?? "";
  const [text, restartedBy] = [setting(level, "lvlText"), setting(level, "lvlRestart")];
  return {
    label: format === "bullet" ? inFont(findAll(level, "rFonts")[0]?.attributes.ascii, text ?? "-") : (text ?? ""),
    style: NUMERALS[format],
    start: Number(start ?? 1),
    restartedBy: restartedBy ? Number(restartedBy) : undefined,
    isDecimal: isOn(child(level, "isLgl")),
  };
}

// Most writers put each item's label in the text. For the rest it is counted from the list's definition.
import { type ListLevel, type Numbering, nextLabel } from "../numbering.js";

/** By the value of `\levelnfc`, and by the word that an older list has in its place. */
const NUMERALS: Record<string, string> = {
  ...{ 1: "I", 2: "i", 3: "AA", 4: "aa", 11: "一", 22: "01", 37: "一", 39: "一", 255: "" },
  ...{ pnucrm: "I", pnlcrm: "i", pnucltr: "AA", pnlcltr: "aa" },
};
const BULLETS = 23;

interface List extends Numbering {
  /** Whether its items have their labels in the text. */
  isWritten?: boolean;
}

/** A paragraph's place: in a list of the document's table, or in an older one that `\pn` defines beside it. */
interface ListPlace {
  ls?: number;
  ilvl?: number;
  pn?: number;
}

export interface RtfLists {
  /** Takes each control word of the document. */
  obey(word: string, value: number): void;
  /** Takes the text of a `\leveltext`, `\pntxtb` or `\pntxta`. */
  takeText(word: string, text: string): void;
  /** The `pn` of the older list that was defined last. */
  latest(): number;
  /** The label that a paragraph lacks, if it `hasOwn` none. They must be shown to it in order. */
  labelOf(place: ListPlace, hasOwn?: boolean): string | undefined;
}

export function createLists(): RtfLists {
  const [byId, byNumber] = [new Map<number, List>(), new Map<number | undefined, List>()];
  const older: { level: ListLevel; depth: number }[] = [];
  let olderCounts: number[] = [];
  let list: List = { levels: [], counts: [] };
  let level: ListLevel = { label: "", start: 1 };
  let defining: "list" | "listoverride" | undefined;
  let overridden = -1;

  function obey(word: string, value: number): void {
    if (word === "list" || word === "listoverride")
      [defining, list, overridden] = [word, { levels: [], counts: [] }, -1];
    else if (word === "listid" && defining === "list") byId.set(value, list);
    else if (word === "listid") Object.assign(list, byId.get(value));
    else if (word === "lfolevel") override();
    else if (word === "ls" && defining === "listoverride") {
      byNumber.set(value, list);
      defining = undefined;
    } else if (word === "listlevel" || word === "pn" || word === "pnseclvl") define(word);
    else if (word === "levelstartat" || word === "pnstart") level.start = value;
    else if (word === "levellegal") level.isDecimal = value !== 0;
    else if (word === "levelnorestart" && value) level.restartedBy = 0;
    else if (word === "pnlvlblt" || (word === "levelnfc" && value === BULLETS)) level.style = "•";
    else if (word === "pnlvlcont") level.label = "";
    else if (word === "pnlvl") Object.assign(older.at(-1) ?? {}, { depth: value < 10 ? value - 1 : 0 });
    else if (word === "levelnfc") level.style = NUMERALS[value];
    else if (/^pn[ul]c/.test(word)) level.style = NUMERALS[word];
  }

  function define(word: string): void {
    level = { label: word === "pn" ? "%" : "", start: 1 };
    if (word === "listlevel") list.levels[defining === "list" ? list.levels.length : overridden] = level;
    if (word === "pn") older.push({ level, depth: 0 });
  }

  /** Each `\lfolevel` may change the next depth of a list, which then has a count of its own. */
  function override(): void {
    level = { label: "", start: 1, ...list.levels[++overridden] };
    Object.assign(list, { levels: Object.assign([...list.levels], { [overridden]: level }), counts: [] });
  }

  function takeText(word: string, text: string): void {
    // Its first byte is its length, and a byte under 9 stands for the number at that depth.
    if (word === "leveltext")
      level.label = [...text.slice(1, 1 + text.charCodeAt(0))]
        .map((sign) => (sign >= "\t" ? sign : level.style === "•" ? "•" : `%${sign.charCodeAt(0) + 1}`))
        .join("");
    else level.label &&= word === "pntxtb" ? text + level.label : level.label + text;
  }

  function labelOf({ ls, ilvl = 0, pn }: ListPlace, hasOwn = false): string | undefined {
    const [known, old] = [byNumber.get(ls), older[pn ?? -1]];
    // Where a list's labels are in the text, a paragraph with none goes on with the item above.
    if (known) known.isWritten ||= hasOwn;
    if (known) return known.isWritten ? undefined : nextLabel(known, ilvl);
    // An older list ends at the first paragraph that is not in it.
    if (!old || old.level.style === "•") olderCounts = [];
    if (!old?.level.label) return undefined;
    const label = old.level.style === "•" ? "•" : old.level.label.replace("%", `%${old.depth + 1}`);
    const counted = nextLabel({ levels: Array(9).fill({ ...old.level, label }), counts: olderCounts }, old.depth);
    return hasOwn ? undefined : counted;
  }

  return { obey, takeText, latest: () => older.length - 1, labelOf };
}

import {
  BOX,
  BULLET,
  figure,
  footnote,
  heading,
  joinBlocks,
  joinInline,
  link,
  listItem,
  margins,
  shifted,
  struck,
  table,
} from "../markdown.js";
import { createLists } from "./lists.js";
import { tokensOf } from "./tokens.js";

/** Groups that hold no text of the document. So does any that starts with `\*`, unless it is known. */
const UNSEEN = /^(\*|fonttbl|colortbl|stylesheet|info|nonshppict|shprslt|deleted|nonesttables|xe|tc)$/;
const PROPERTIES = ["s", "outlinelevel", "ls", "ilvl", "li", "fi", "intbl", "dropcapli"];
/** Writers put a list's label before the text, and a tab after it. */
const LABEL = new RegExp(String.raw`^ *(${BULLET.source}|${BOX.source}|o|\(?\w{1,4}[.)]|\d[\d.]*\.\d+\.?) *\t`);
const ANY_LABEL = /^\s*([^\t\n]{1,30}?) *\t/;

/** Marks the end of a struck run, until its paragraph is whole. */
const RUN_END = "\uFDD0";

/** A flow of text, such as the body or a footnote, with the paragraph, cell, row and table that are still open. */
interface Story {
  blocks: string[];
  text: string;
  cell: string;
  row: string[];
  rows: string[][];
  /** Whether the open paragraph has its label in its text. */
  isLabelled?: boolean;
}

interface Group {
  story: Story;
  paragraph: Record<string, number | undefined>;
  position?: string;
  isStruck?: boolean;
  isHidden?: boolean;
  onClose?(): void;
}

const newStory = (): Story => ({ blocks: [], text: "", cell: "", row: [], rows: [] });

export function readRtf(source: string): string {
  const headingStyles = [...source.matchAll(/\{\\s(\d+)[^{};]{0,1000}?heading (\d);/gi)];
  const levels = new Map(headingStyles.map(([, style, level]) => [Number(style), Number(level)]));
  const body = newStory();
  const notes: string[] = [];
  const running: string[] = [];
  const outer: Group[] = [];
  const lists = createLists();
  let group: Group = { story: body, paragraph: {} };
  let isClosed = false;
  let address: string | undefined;
  let label: string | undefined;
  /** A form's field: its state or choice, and its default, which counts if that is 25. */
  let field: { ffres?: number; ffdefres?: number; choices: string[] } = { choices: [] };

  /** The open paragraph's text, which starts with its label if it is a list's item. */
  function takeText({ story, paragraph }: Group): string {
    const text = joinInline(story.text.split(RUN_END));
    const counted = story === body || paragraph.ls ? lists.labelOf(paragraph, story.isLabelled) : undefined;
    const labelled = counted && text.trim() ? `${counted}\t${text}` : text;
    Object.assign(story, { text: "", isLabelled: false });
    return labelled;
  }

  function endParagraph({ story, paragraph }: Group): void {
    const { s = 0, outlinelevel = 9, ilvl, li = 0, fi = 0, intbl, dropcapli } = paragraph;
    // A drop cap is a paragraph of its own, which holds the first letter of the next.
    if (dropcapli) return;
    const text = takeText({ story, paragraph });
    if (intbl) {
      story.cell += `${text} `;
      return;
    }
    story.blocks.push(table(story.rows.splice(0)));
    const level = levels.get(s) ?? outlinelevel + 1;
    const [labelled, marker] = (paragraph.ls ? ANY_LABEL : LABEL).exec(text) ?? [];
    const depth = ilvl ?? (fi < 0 ? Math.round(li / -fi) - 1 : 0);
    if (level < 10) story.blocks.push(heading(level, text));
    else story.blocks.push(labelled && marker ? listItem(depth, marker, text.slice(labelled.length)) : text.trim());
  }

  function finish(story: Story): string {
    endParagraph({ story, paragraph: {} });
    return joinBlocks(story.blocks);
  }

  /** Takes the text of the present group aside, and hands it over when the group closes. */
  function divert(take?: (text: string) => void): void {
    const story = newStory();
    group = { story, paragraph: {}, onClose: () => take?.(finish(story)) };
  }

  function setOuter(properties: Group["paragraph"]): void {
    const parent = outer.at(-1);
    if (parent) parent.paragraph = { ...parent.paragraph, ...properties };
  }

  function obey(word: string, value = 1): void {
    const { story } = group;
    const parent = outer.at(-1)?.story ?? body;
    const append = (text: string): void => {
      parent.text += text;
    };
    lists.obey(word, value);
    if (word === "par" || word === "sect") endParagraph(group);
    else if (word === "listtext" || word === "pntext") story.isLabelled = true;
    else if (word === "pn") setOuter({ pn: lists.latest() });
    else if (/^(leveltext|pntxt[ab])$/.test(word)) {
      const own = newStory();
      group = { story: own, paragraph: {}, onClose: () => lists.takeText(word, own.text) };
    } else if (word === "pard") group.paragraph = {};
    else if (PROPERTIES.includes(word)) group.paragraph = { ...group.paragraph, [word]: value };
    else if (word === "plain") Object.assign(group, { position: "", isStruck: false, isHidden: false });
    else if (/^(super|sub|nosupersub)$/.test(word)) group.position = word;
    else if ((word === "up" || word === "dn") && !group.paragraph.dropcapli)
      group.position = value === 0 ? "" : word === "up" ? "super" : "sub";
    else if (word === "strike" || word === "striked") group.isStruck = value !== 0;
    else if (word === "v") group.isHidden = value !== 0;
    else if (word === "ffres" || word === "ffdefres") field[word] = value;
    else if (word === "ffl") divert((text) => field.choices.push(text));
    else if (word === "nestcell") story.text += " | ";
    else if (word === "nestrow") parent.text = parent.text.replace(/[ |;]{0,99}$/, (_, at) => (at > 0 ? "; " : ""));
    else if (word === "shppict") group.story = parent;
    else if (word === "pict") {
      label = undefined;
      divert(() => append(figure(label)));
    } else if (word === "sp") divert((text) => (label ??= /^wzDescription(.+)/.exec(text)?.[1]));
    else if (word === "row") story.rows.push(story.row.splice(0));
    else if (word === "footnote") divert((text) => append(footnote(notes, text)));
    else if (/^(header|footer)[lrf]?$/.test(word)) divert((text) => running.push(text));
    else if (word === "shpinst") group.story = { ...parent, text: "" };
    else if (UNSEEN.test(word) && value !== 0) divert();
    else if (word === "fldinst") {
      field = { choices: [] };
      divert((text) => {
        address = /HYPERLINK "([^"]*)"/.exec(text)?.[1];
        const state = ((field.ffres ?? 25) === 25 ? field.ffdefres : field.ffres) ?? 0;
        if (text.includes("FORMCHECKBOX")) append(state === 1 ? "☒" : "☐");
        if (text.includes("FORMDROPDOWN")) append(field.choices[state] ?? "");
      });
    } else if (word === "fldrslt" && field.choices.splice(0).length > 0) divert();
    else if (word === "fldrslt") {
      const [url, start] = [address, story.text.length];
      group.onClose = () => {
        story.text = story.text.slice(0, start) + link(story.text.slice(start), url);
      };
    } else if (word === "cell") {
      story.row.push(story.cell + takeText(group));
      story.cell = "";
    }
  }

  for (const token of tokensOf(source.slice(source.indexOf("{")))) {
    // A stray brace may end the document early, and what stands in groups after it is still read.
    if (outer.length === 0 && !("word" in token && token.word === "{")) continue;
    if ("text" in token) group.story.text += styled(token.text, group);
    else if (token.word === "{") {
      outer.push(group);
      group = { ...group, onClose: undefined };
    } else if (token.word !== "}") obey(token.word, token.value);
    else {
      isClosed ||= outer.length === 1;
      if (outer.length === 1) endParagraph(group);
      group.onClose?.();
      group = outer.pop() ?? group;
    }
  }
  if (!isClosed) throw new Error("it ends in the middle");
  return joinBlocks([finish(body), notes.join("\n"), margins(running)]);
}

function styled(plain: string, { position, isStruck, isHidden }: Group): string {
  if (isHidden) return "";
  const text = shifted(plain, position);
  return isStruck ? struck(text) + RUN_END : text;
}

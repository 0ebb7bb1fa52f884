import iconv from "iconv-lite";
import { BULLET, footnote, heading, joinBlocks, link, listItem, raised, table } from "./markdown.js";

/** Groups that hold no text of the document. So does any that starts with `\*`, unless it is known. */
const UNSEEN = /^(\*|fonttbl|colortbl|stylesheet|info|pict|nonshppict|shprslt|(header|footer)[lrf]?|deleted|xe|tc)$/;
const PROPERTIES = ["s", "outlinelevel", "ilvl", "li", "fi", "intbl"];
/** Writers put a list's label before the text, and a tab after it. */
const LABEL = new RegExp(String.raw`^ *(${BULLET.source}|o|\(?\w{1,4}[.)]|\d[\d.]*\.\d+\.?) *\t`);

/** A flow of text, such as the body or a footnote, with the paragraph, cell, row and table that are still open. */
interface Story {
  blocks: string[];
  text: string;
  cell: string;
  row: string[];
  rows: string[][];
}

interface Group {
  story: Story;
  paragraph: Record<string, number | undefined>;
  isRaised?: boolean;
  onClose?(): void;
}

const newStory = (): Story => ({ blocks: [], text: "", cell: "", row: [], rows: [] });

export function readRtf(source: string): string {
  const headingStyles = [...source.matchAll(/\{\\s(\d+)[^{};]{0,1000}?heading (\d);/gi)];
  const levels = new Map(headingStyles.map(([, style, level]) => [Number(style), Number(level)]));
  const body = newStory();
  const notes: string[] = [];
  const outer: Group[] = [];
  let group: Group = { story: body, paragraph: {} };
  let address: string | undefined;

  function endParagraph({ story, paragraph }: Group): void {
    const { s = 0, outlinelevel = 9, ilvl, li = 0, fi = 0, intbl } = paragraph;
    const { text } = story;
    story.text = "";
    if (intbl) {
      story.cell += `${text} `;
      return;
    }
    story.blocks.push(table(story.rows.splice(0)));
    const level = levels.get(s) ?? outlinelevel + 1;
    const [labelled, label] = LABEL.exec(text) ?? [];
    const depth = ilvl ?? (fi < 0 ? Math.round(li / -fi) - 1 : 0);
    if (level < 10) story.blocks.push(heading(level, text));
    else story.blocks.push(labelled && label ? listItem(depth, label, text.slice(labelled.length)) : text.trim());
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

  function obey(word: string, value = 1): void {
    const { story } = group;
    const parent = outer.at(-1)?.story ?? body;
    const append = (text: string): void => {
      parent.text += text;
    };
    if (word === "par" || word === "sect") endParagraph(group);
    else if (word === "pard") group.paragraph = {};
    else if (PROPERTIES.includes(word)) group.paragraph = { ...group.paragraph, [word]: value };
    else if (/^(super|sub|nosupersub|plain)$/.test(word)) group.isRaised = word === "super";
    else if (word === "nestcell") story.text += " ";
    else if (word === "row") story.rows.push(story.row.splice(0));
    else if (word === "footnote") divert((text) => append(footnote(notes, text)));
    else if (word === "shpinst") group.story = { ...parent, text: "" };
    else if (word === "sp" || (UNSEEN.test(word) && value !== 0)) divert();
    else if (word === "fldinst") {
      divert((text) => {
        address = /HYPERLINK "([^"]*)"/.exec(text)?.[1];
      });
    } else if (word === "fldrslt") {
      const [url, start] = [address, story.text.length];
      group.onClose = () => {
        story.text = story.text.slice(0, start) + link(story.text.slice(start), url);
      };
    } else if (word === "cell") {
      story.row.push(story.cell + story.text);
      story.cell = story.text = "";
    }
  }

  for (const token of tokensOf(source.slice(source.indexOf("{")))) {
    if ("text" in token) group.story.text += group.isRaised ? raised(token.text) : token.text;
    else if (token.word === "{") {
      outer.push(group);
      group = { ...group, onClose: undefined };
    } else if (token.word !== "}") obey(token.word, token.value);
    else if (outer.length === 1) {
      endParagraph(group);
      return joinBlocks([finish(body), notes.join("\n")]);
    } else {
      group.onClose?.();
      group = outer.pop() ?? group;
    }
  }
  throw new Error("it ends in the middle");
}

export type RtfToken = { word: string; value: number | undefined } | { text: string };

const TOKEN = /\\([a-z]+)(-?\d+)? ?|((?:\\'[\da-f]{2}|\\[\\{}]|[^\\{}]){1,4096})|\\(.)|([{}])/gis;
const ESCAPE = /\\'([\da-f]{2})|\\([\\{}])|[\r\n]/gi;
const CHARACTERS = new Map(
  Object.entries({
    ...{ tab: "\t", line: "\n", "~": " ", _: "-", emspace: " ", enspace: " ", emdash: "—", endash: "–" },
    ...{ bullet: "•", lquote: "‘", rquote: "’", ldblquote: "“", rdblquote: "”" },
  }),
);
/** The code page of each `\fcharset`. */
const CODE_PAGES: Record<string, number> = {
  ...{ 77: 10000, 128: 932, 129: 949, 134: 936, 136: 950, 161: 1253, 162: 1254, 163: 1258 },
  ...{ 177: 1255, 178: 1256, 186: 1257, 204: 1251, 222: 874, 238: 1250 },
};

/** Decoded text, and control words, of which braces are two. `source` has a character for each byte. */
function* tokensOf(source: string): Generator<RtfToken> {
  const fonts = [...source.matchAll(/\\f(\d+)[^;{}]{0,80}?\\fcharset(\d+)/g)];
  const codePages = new Map(fonts.map(([, font, charset = ""]) => [Number(font), CODE_PAGES[charset]]));
  const usualPage = /\\ansicpg(\d+)/.exec(source)?.[1];
  /** `fallback` is how many characters follow a `\u` for readers that do not know it. */
  let state = { font: Number(/\\deff(\d+)/.exec(source)?.[1]), fallback: 1 };
  const outer: (typeof state)[] = [];
  let toSkip = 0;

  const pattern = new RegExp(TOKEN);
  for (let match = pattern.exec(source); match; match = pattern.exec(source)) {
    const [, name, digits, run, symbol, brace] = match;
    if (run) {
      const bytes = run.replace(ESCAPE, (_, hex, plain = "") => (hex ? String.fromCharCode(parseInt(hex, 16)) : plain));
      yield { text: decode(bytes.slice(toSkip), codePages.get(state.font) ?? usualPage) };
      toSkip = Math.max(toSkip - bytes.length, 0);
      continue;
    }
    const word = name ?? brace ?? symbol?.replace(/[\r\n]/, "par") ?? "";
    const value = digits === undefined ? undefined : Number(digits);
    toSkip = word === "u" ? state.fallback : 0;
    if (word === "{") outer.push(state);
    if (word === "}") state = outer.pop() ?? state;
    if (word === "f") state = { ...state, font: value ?? 0 };
    if (word === "uc") state = { ...state, fallback: value ?? 1 };
    if (word === "bin") pattern.lastIndex += Math.max(value ?? 0, 0);
    const text = word === "u" ? String.fromCharCode(value ?? 0) : CHARACTERS.get(word);
    yield text ? { text } : { word, value };
  }
}

function decode(bytes: string, codePage: number | string | undefined): string {
  if (!/[\x80-\xff]/.test(bytes)) return bytes;
  return iconv.decode(Buffer.from(bytes, "latin1"), iconv.encodingExists(`${codePage}`) ? `${codePage}` : "1252");
}

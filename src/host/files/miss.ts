import { distance } from "fastest-levenshtein";

const MAX_SHOWN = 12;
const COMPARED_CHARACTERS = 120;
const MAX_SHOWN_CHARACTERS = 2000;

/** The part of an explanation that quotes the file. */
export const NEAREST_LINES = /The nearest lines, .*/s;

/** Shows the passage most like the one that was not found, so that the next try can copy it. */
export function explainMiss(lines: string[], wanted: string[]): string {
  if (wanted.some((line) => line.includes("[redacted:")))
    return "A masked secret cannot be matched. Quote only the text around it.";
  if (/^\d+\| /.test(wanted[0] ?? "")) return 'Leave out the line numbers ("12| "): they are not in the file.';
  const start = nearestStart(lines, wanted);
  if (start === undefined) return "The file has no similar text. Read the file again and copy the text exactly.";

  const passage = lines.slice(start, start + wanted.length);
  const squeeze = (text: string[]): string => text.join("").replace(/\s/g, "");
  const cause = squeeze(passage).includes(squeeze(wanted)) ? "Only the whitespace differs. " : "";
  const differs = Math.max(
    passage.findIndex((line, index) => line !== wanted[index]),
    0,
  );
  const from = passage.length > MAX_SHOWN ? Math.max(differs - 2, 0) : 0;
  const shown = passage
    .slice(from, from + MAX_SHOWN)
    .map((line, index) => `${start + from + index + 1}| ${visible(line)}`);
  return `${cause}The nearest lines, with → for a tab and · for a trailing space:\n${shown.join("\n")}`;
}

function visible(line: string): string {
  if (line.length > MAX_SHOWN_CHARACTERS) return "[a very long line]";
  const kept = line.trimEnd();
  return (kept + line.slice(kept.length).replaceAll(" ", "·")).replaceAll("\t", "→");
}

/** Scores every place by up to three of the wanted lines, the longest, which are the least likely to recur. */
function nearestStart(lines: string[], wanted: string[]): number | undefined {
  const key = (line = ""): string => line.trim().slice(0, COMPARED_CHARACTERS);
  const probes = wanted
    .map((line, offset) => ({ text: key(line), offset }))
    .sort((a, b) => b.text.length - a.text.length)
    .slice(0, 3);
  let best: number | undefined;
  let bestScore = 0.4 * probes.reduce((sum, { text }) => sum + text.length, 0);
  for (let start = 0; start < lines.length; start++) {
    let score = 0;
    for (const { text, offset } of probes) {
      const line = key(lines[start + offset]);
      score += line.includes(text) ? text.length : Math.max(text.length - distance(line, text), 0);
    }
    if (score > bestScore) [best, bestScore] = [start, score];
  }
  return best;
}

// What it costs to stream prose, code and a table, at two sizes. The cost of a byte must not grow with the text.
import { markdownStream } from "../src/frontends/terminal/view/markdown.js";

const MOST_GROWTH = 1.5;
const MOST_OVER_PROSE = 3;
const [PIECE, PIECES_A_FRAME] = [16, 4];

const KINDS = {
  prose: [
    "",
    (n) => `Sentence ${n} has **bold** words, some \`code\` and enough of the others to wrap. ${n % 5 ? "" : "\n\n"}`,
  ],
  code: [
    "```ts\n",
    (n) => (n % 9 ? `  const item${n} = await load("name", { size: ${n} }); // why\n` : "/* One\n * two */\n"),
  ],
  table: ["| Id | Name | Note |\n| --- | --- | --- |\n", (n) => `| ${n} | name ${n * 7} | a **short** note on it |\n`],
};

function cost([start, lineOf], bytes) {
  let text = start;
  for (let n = 0; text.length < bytes; n++) text += lineOf(n);
  const stream = markdownStream(() => 100);
  const began = process.cpuUsage();
  for (let piece = 0; piece * PIECE < text.length; piece++) {
    stream.push(text.slice(piece * PIECE, (piece + 1) * PIECE));
    if (piece % PIECES_A_FRAME === 0) stream.preview();
  }
  stream.end();
  const { user, system } = process.cpuUsage(began);
  return (user + system) / 1000;
}

let prose = 0;
for (const [name, kind] of Object.entries(KINDS)) {
  const [large, small] = [200_000, 20_000].map((bytes) => Math.min(...[1, 2, 3].map(() => cost(kind, bytes))));
  prose ||= large;
  const [growth, overProse] = [large / small / 10, large / prose];
  console.log(
    `${name}: ${small.toFixed(0)} ms for 20 KB, ${large.toFixed(0)} ms for 200 KB; ` +
      `growth ${growth.toFixed(2)} (at most ${MOST_GROWTH}), ${overProse.toFixed(1)} times prose (at most ${MOST_OVER_PROSE})`,
  );
  if (growth > MOST_GROWTH || overProse > MOST_OVER_PROSE) process.exitCode = 1;
}

// What one redraw costs in the middle of a reply, after a short transcript and after one of 5,000 lines.
import { createScreen } from "../src/frontends/terminal/screen.js";
import { createTranscript } from "../src/frontends/terminal/view/transcript.js";

const MOST_GROWTH = 1.5;
const FRAMES = 2001;

async function prepare(lines) {
  const sample = { lines, bytes: 0, times: [] };
  const terminal = { columns: 100, rows: 40, write: (frame) => (sample.bytes = Buffer.byteLength(frame)) };
  const screen = createScreen(terminal, () => transcript.liveRows());
  const transcript = createTranscript(screen.print, () => terminal.columns);
  await transcript.show({ type: "text", text: "A line with **bold** words and `code`.\n".repeat(lines) });
  await transcript.show({ type: "text", text: "The line that is still being written" });
  screen.draw();
  function redraw() {
    // A change of width makes it a whole redraw, which is the dearest kind.
    terminal.columns = terminal.columns === 100 ? 99 : 100;
    const began = performance.now();
    screen.draw();
    sample.times.push(performance.now() - began);
  }
  return { sample, redraw };
}

const cases = [await prepare(50), await prepare(5000)];
for (let frame = 0; frame < FRAMES; frame++) for (const { redraw } of cases) redraw();

const [short, long] = cases.map(({ sample: { lines, bytes, times } }) => {
  const median = times.sort((a, b) => a - b)[FRAMES >> 1];
  console.log(`after ${lines} lines: ${(median * 1000).toFixed(0)} µs and ${bytes} bytes a redraw`);
  return median;
});
console.log(`growth: ${(long / short).toFixed(2)} (at most ${MOST_GROWTH})`);
process.exitCode = long / short > MOST_GROWTH ? 1 : 0;

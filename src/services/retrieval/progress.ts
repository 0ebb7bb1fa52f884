import { info } from "../../core/event.js";
import type { Call } from "../../core/tool.js";

const EVERY_MS = 1000;

/** Draws a bar for a step that turns out to be slow. */
export function progressBar(title: string, total: number, unit: string, call: Call): (done: number) => void {
  let shownAt = Date.now();
  let isShown = false;
  return (done) => {
    if (done < total ? Date.now() - shownAt < EVERY_MS : !isShown) return;
    [shownAt, isShown] = [Date.now(), true];
    call.progress({});
    call.emit({ ...info(title), progress: { done, total, unit } });
  };
}

import { parentPort, workerData } from "node:worker_threads";
import { Defuddle } from "defuddle/node";
import { parseDocument } from "./document.js";
import type { Job } from "./html.js";

async function run(job: Job): Promise<string> {
  const document = parseDocument(job.html);
  if ("selector" in job) {
    return document
      .querySelectorAll(job.selector)
      .map((element) => element.textContent)
      .join("\n");
  }
  // With `useAsync` it would call outside services of its own.
  const { title, content } = await Defuddle(document, job.url, { markdown: true, useAsync: false });
  return title && content.trim() ? `# ${title}\n\n${content}` : content;
}

parentPort?.postMessage((await run(workerData)).trim());

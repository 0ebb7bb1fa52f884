import { once } from "node:events";
import { createServer } from "node:net";
import { missing } from "./programs.js";
import { workspace } from "./toolbox.js";

/** A workspace whose commands are confined. `answers` are given to the gate's questions, in order. */
export async function confined(context, { answers = undefined, ...options } = {}) {
  const questions = [];
  const onAsk = (question) => answers[questions.push(question) - 1];
  const ws = await workspace({ ...options, ...(answers && { onAsk }) });
  const { shell } = ws.runtime.host;
  if ((await shell.sandbox()).kind === "none") missing(context, "a working sandbox");
  context.onTestFinished(async () => {
    for (const job of await shell.jobs.list()) await shell.jobs.kill(job.id);
  });
  return { ...ws, questions, bash: (command, more = {}) => ws.text("bash_exec", { command, ...more }) };
}

export async function freePort() {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

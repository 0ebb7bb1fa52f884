import { expect, test } from "vitest";
import { calling } from "../support/scripted-model.js";
import { serve } from "../support/server.js";
import { heldReply, terminal, WAITING } from "./tmux.js";

test("Ctrl+C cancels the tool, returns its output and skips the round; Esc ends the turn", async (context) => {
  const round = {
    calls: [
      ["bash", { command: WAITING }],
      ["write_file", { file_path: "later", content: "" }],
    ],
  };
  const term = await terminal(context, { script: [round, "I stopped.", calling("bash", { command: WAITING })] });
  term.enter("start");
  await term.sees("│ part2");
  term.press("C-c");
  await term.sees("I stopped.");
  expect(term.model.results()).toEqual([
    "part2\nstopped before it finished\nCancelled by the user.",
    "Skipped: the user cancelled an earlier call.",
  ]);

  term.enter("again");
  await term.sees(/again.*│ part2/s);
  term.press("Escape");
  await term.sees("The turn was cancelled.");
  expect([term.model.requests.length, term.space.has("later")]).toEqual([3, false]);
});

test("Ctrl+C cancels a tool that is no command", async (context) => {
  const host = new URL(await serve(() => {})).host;
  const term = await terminal(context, {
    script: [calling("web_fetch", { url: `http://${host}/` })],
    isStarted: false,
  });
  term.space.configure(`[tools.web]\nallow_hosts = ["${host}"]`);
  await term.start();
  term.enter("fetch");
  await term.sees(`○ Fetch http://${host}/`);
  term.press("C-c");
  await term.sees("done");
  expect(term.model.results()).toEqual(["Cancelled by the user."]);
});

test("Ctrl+C ends a streaming turn, then clears the draft, and exits when pressed twice more", async (context) => {
  const held = heldReply();
  const term = await terminal(context, { script: [held.reply] });
  term.enter("start");
  await held.write("Half a line.");
  await term.sees("Half a line.");
  term.press("C-c");
  await term.sees("Half a line.\n\n■ The turn was cancelled.");
  term.type("draft\x03\x03");
  await term.sees("›\n\n  Press Ctrl+C again to exit.");
  term.press("C-c");
  await term.sees(/handloom --resume \w+\nexit 0\n\$$/);
});

test("Ctrl+Z makes a command a job, which the footer counts and /jobs stops", async (context) => {
  const term = await terminal(context, { script: [calling("bash", { command: WAITING })] });
  term.enter("start");
  await term.sees("│ part2");
  term.press("C-z");
  await term.sees(/goes on as job 1.*done.*· 1 job$/s);
  expect(term.model.results()).toEqual(['{"status":"backgrounded","job_id":1,"output":"part2"}']);
  term.enter(`!${WAITING}`);
  await term.sees(/› !.*│ part2/s);
  term.press("C-z");
  await term.sees(/2 jobs$/);
  await term.run("/jobs kill 1", /job 1: failed \(killed\).*job 2: running/s);
  term.space.put({ go: "" });
  await term.sees(/↓2$/);
});

test("Ctrl+Z at the prompt suspends, and fg brings the draft back", async (context) => {
  const term = await terminal(context);
  term.type("half\x1a");
  await term.sees(/Stopped.*\n\$$/);
  term.enter("fg");
  await term.sees(/fg\n.*\n\n› half\n\n.*% of/);
  term.enter(" and half");
  await term.sees("done");
  expect(term.prompts()).toEqual(["half and half"]);
});

const CRASH = `NODE_OPTIONS='--import data:text/javascript,process.on(%22SIGUSR2%22,()=>{throw%20Error(%22boom%22)})'`;

test.for([
  ["/exit", (term) => term.enter("/exit"), 0, "› /exit"],
  ["SIGTERM", (term) => process.kill(term.pid(), "SIGTERM"), 1, "runs a command"],
  ["SIGINT", (term) => process.kill(term.pid(), "SIGINT"), 1, "runs a command"],
  ["an uncaught error", (term) => process.kill(term.pid(), "SIGUSR2"), 1, "\nhandloom: boom.*"],
])("restores the terminal after %s", async ([, leave, code, lastLine], context) => {
  const term = await terminal(context, { isStarted: false });
  await term.start(undefined, CRASH);
  leave(term);
  await term.sees(new RegExp(`${lastLine}\nexit ${code}\n\\$$`));
  expect(term.space.read("../after")).toBe(term.space.read("../before"));
  expect(term.tmux("display", "-p", "#{cursor_flag} #{wrap_flag}")).toBe("1 1\n");
  const ours = term.raw().split(`exit ${code}`)[0];
  expect(ours.lastIndexOf("\x1b[?2004l")).toBeGreaterThan(ours.lastIndexOf("\x1b[?2004h"));
});

test("ends, with its command, when the terminal goes away", async (context) => {
  const command = "echo begun; while [ -e ../run ]; do date +%s%N > beat; sleep 0.02; done";
  const term = await terminal(context, { script: [calling("bash", { command })] });
  term.enter("start");
  await term.sees("│ begun");
  expect(term.isRunning()).toBe(true);
  term.tmux("kill-window");
  await term.until(() => expect(term.isRunning()).toBe(false));
  await term.until(async () => {
    const beat = term.space.read("beat");
    await new Promise((resolve) => setTimeout(resolve, 200));
    expect(term.space.read("beat")).toBe(beat);
  });
});

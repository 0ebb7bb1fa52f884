import { execFileSync, spawnSync } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, vi } from "vitest";
import { BIN } from "../support/cli.js";
import { needProgram } from "../support/programs.js";
import { scratch } from "../support/scratch.js";
import { chunk, scriptedModel } from "../support/scripted-model.js";

const WAIT = { timeout: 20_000, interval: 30 };

export async function stage({ script, files, env, config } = {}) {
  const space = scratch(files, env);
  if (config) space.configure(config);
  return { space, model: await scriptedModel(script) };
}

/** A shell in a tmux of its own, with the built command started in it. */
export async function terminal(context, { flags = [], columns = 100, rows = 30, isStarted = true, ...options } = {}) {
  const program = needProgram(context, "tmux");
  needProgram(context, "ps");
  const { space, model } = await stage(options);
  const [socket, config, raw, pid] = ["socket", "tmux.conf", "raw", "pid"].map((name) => join(space.root, name));
  space.put({ [config]: "set -g history-limit 20000\nset -g status off\n" });
  const tmux = (...args) =>
    execFileSync(program, ["-u", "-S", socket, "-f", config, ...args], { env: space.env, encoding: "utf8" });
  tmux("new-session", "-d", "-x", `${columns}`, "-y", `${rows}`, "-c", space.cwd, "env PS1='$ ' HISTFILE= bash --norc");
  // A second window keeps the server, so that the first can be closed under the program.
  tmux("new-window", "-d", "cat");
  onTestFinished(async () => {
    tmux("kill-server");
    // It must have finished with its home folder before that is deleted.
    await vi.waitUntil(() => !isRunning(), WAIT);
  });
  tmux("pipe-pane", `cat > ${raw}`);

  const processId = () => Number(readFileSync(pid, "utf8"));
  /** An ended process stays listed until its new parent has reaped it. */
  const isRunning = () => /^\s*[^Z\s]/.test(spawnSync("ps", ["-o", "stat=", "-p", `${processId()}`]).stdout);
  const text = (...args) => tmux("capture-pane", "-p", "-S", "-", ...args).trimEnd();
  const press = (...keys) => tmux("send-keys", ...keys);
  const type = (typed) => press("-l", "--", typed);
  const until = (check) => vi.waitFor(check, WAIT);
  const sees = (wanted) => until(() => expect(text()).toMatch(wanted));
  const enter = (line) => type(`${line}\r`);

  function launch(args = [...model.flags, ...flags], variables = "") {
    const command = `${variables} sh -c 'echo $$ > ${pid}; exec "$@"' - ${process.execPath} ${BIN} ${args.join(" ")}`;
    // An interactive shell would mend the terminal's modes, so they are noted before it has the terminal back.
    space.put({ "../run": `stty -g > ../before; ${command}; echo exit $?; stty -g > ../after` });
    enter("clear; sh ../run");
  }
  async function start(args, variables) {
    launch(args, variables);
    await until(() => expect(tmux("capture-pane", "-p").trimEnd()).toMatch(/^›\n\n(.*\n)?.*% of ([^$]|\$\d)*$/m));
  }
  if (isStarted) await start();

  return {
    ...{ space, model, tmux, text, press, type, until, sees, enter, launch, start },
    /** What is on the screen now, without the scrollback. */
    shows: (wanted) => until(() => expect(tmux("capture-pane", "-p").trimEnd()).toMatch(wanted)),
    /** Puts a script of this name first on the PATH of the next start, and gives the variable for that. */
    withProgram(name, script) {
      space.put({ [`../bin/${name}`]: `#!/bin/sh\n${script}\n` });
      space.sh(`chmod +x ../bin/${name}`);
      return `PATH=${space.root}/bin:$PATH`;
    },
    /** Every byte that the terminal got. */
    raw: () => readFileSync(raw, "utf8"),
    pid: processId,
    isRunning,
    /** tmux wraps its rows anew at once, but may tell the program later. */
    async resize(width) {
      tmux("resize-window", "-x", `${width}`);
      const device = tmux("display", "-p", "#{pane_tty}").trim();
      await until(() => expect(space.sh(`stty size < ${device}`)).toBe(`${rows} ${width}\n`));
    },
    /** Enters a line, and waits for this text and then for the prompt. */
    async run(line, wanted) {
      enter(line);
      await until(() => {
        const [screen, echo] = [text(), `› ${line}\n`];
        expect(screen).toContain(echo);
        expect(screen.slice(screen.lastIndexOf(echo) + echo.length)).toMatch(wanted);
        expect(screen).not.toContain("Esc to stop");
      });
    },
    async exit() {
      press("C-d");
      await sees(/exit 0\n\$$/);
    },
    /** What the user said in the newest request. */
    prompts: () =>
      model.requests
        .at(-1)
        .messages.filter(({ role }) => role === "user")
        .map(({ content }) => content),
  };
}

/** A reply that the test writes piece by piece. */
export function heldReply() {
  const channel = new EventEmitter();
  const opened = once(channel, "open").then(([response]) => response);
  return {
    reply: (_request, response) =>
      void channel.emit("open", response.writeHead(200, { "content-type": "text/event-stream" })),
    write: async (content, key = "content") => (await opened).write(chunk({ [key]: content })),
    end: async () => (await opened).end(`${chunk({}, "stop")}data: [DONE]\n\n`),
  };
}

/** A command that prints a line and then waits until the file `go` exists, or its folder is gone. */
export const WAITING = "echo part$((1+1)); while [ ! -e go ] && [ -e ../run ]; do sleep 0.05; done";

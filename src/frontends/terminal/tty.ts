import { isKeyRelease, ProcessTerminal, type Terminal } from "@earendil-works/pi-tui";
import { createScreen, type Screen } from "./screen.js";

export interface TtyListener {
  liveRows(): string[];
  onKey(key: string): void;
  /** A signal asks the program to end, or the terminal has gone. */
  onHangUp(): void;
}

/** The terminal in raw mode, which is undone however the process ends. */
export interface Tty {
  terminal: Terminal;
  screen: Screen;
  open(): void;
  /** Stops the process as Ctrl+Z does in a shell, and takes the terminal again after `fg`. */
  suspend(): Promise<void>;
  /** Gives the terminal to another program for as long as `work` takes. */
  lend<T>(work: () => Promise<T>): Promise<T>;
  isLent(): boolean;
  close(): Promise<void>;
}

export function createTty({ liveRows, onKey, onHangUp }: TtyListener): Tty {
  const terminal = new ProcessTerminal();
  let isTaken = false;
  let isLent = false;
  const screen = createScreen(terminal, () => (isTaken ? liveRows() : []));

  function onInput(key: string): void {
    if (!isKeyRelease(key)) onKey(key);
    screen.refresh();
  }

  function take(): void {
    isTaken = true;
    terminal.start(onInput, screen.refresh);
    terminal.hideCursor();
    screen.refresh();
  }

  function release(): void {
    const wasTaken = isTaken;
    isTaken = false;
    // With no live rows left, this writes what is waiting and erases the rest.
    if (wasTaken) {
      screen.cover(undefined);
      screen.draw();
    }
    terminal.showCursor();
    terminal.stop();
  }

  async function close(): Promise<void> {
    // Some terminals report the release of the last key, which the shell must not get.
    if (terminal.kittyProtocolActive) await terminal.drainInput();
    release();
  }

  return {
    terminal,
    screen,
    close,
    open() {
      // The monitor runs before the error is printed, which would otherwise be erased with the live rows.
      process.on("uncaughtExceptionMonitor", release).on("exit", release);
      for (const signal of ["SIGTERM", "SIGHUP"]) process.on(signal, onHangUp);
      // A key that is pressed in the other program is meant for that one.
      for (const signal of ["SIGINT", "SIGQUIT"]) process.on(signal, () => isLent || onHangUp());
      process.stdin.on("end", onHangUp).on("error", onHangUp);
      take();
    },
    isLent: () => isLent,
    async lend(work) {
      await close();
      screen.cover("away");
      isLent = true;
      try {
        return await work();
      } finally {
        isLent = false;
        screen.cover(undefined);
        take();
      }
    },
    async suspend() {
      await close();
      // The whole group, as the terminal would do it, or a parent such as npm keeps the shell waiting.
      process.kill(0, "SIGTSTP");
      take();
    },
  };
}

// A debug adapter with no program behind it. The launch request's `script` says how it behaves.
import { StreamMessageReader, StreamMessageWriter } from "vscode-jsonrpc/node";

const writer = new StreamMessageWriter(process.stdout);
const event = (name, body) => writer.write({ type: "event", event: name, body });
let launched;

const SCRIPTS = {
  stop: () => event("stopped", { reason: "entry", threadId: 1 }),
  run: () => event("output", { output: `token ${launched.args[0]}\n` }),
  terminal: () => writer.write({ type: "request", seq: 1, command: "runInTerminal", arguments: { args: ["true"] } }),
  flood() {
    for (let line = 1; line <= 1000; line++) event("output", { output: `line ${line}\n` });
    event("output", { output: `\x1b[31m${"x".repeat(100_000)}` });
    event("exited", { exitCode: 0 });
    event("terminated");
  },
};

const ANSWERS = {
  initialize: () => ({ supportsConfigurationDoneRequest: true }),
  launch(args) {
    launched = args;
    event("initialized");
  },
  configurationDone: () => void SCRIPTS[launched.script](),
  setBreakpoints: ({ breakpoints }) => ({
    breakpoints: breakpoints.map(({ line }) => (line > 9 ? { verified: false } : { verified: true, line: 2 })),
  }),
  stackTrace: () => ({ stackFrames: [{ id: 1, name: "main", line: 2, source: { path: launched.program } }] }),
  scopes: () => ({ scopes: [] }),
  next() {
    process.stderr.write("out of memory\n");
    process.exit(1);
  },
};

new StreamMessageReader(process.stdin).listen(({ type, seq, command, arguments: args, success, message }) => {
  if (type === "response") {
    event("output", { output: `${success}: ${message}\n` });
    event("terminated");
  } else {
    writer.write({ type: "response", request_seq: seq, command, success: true, body: ANSWERS[command]?.(args) });
  }
});

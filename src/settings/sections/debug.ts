import { count, duration, type Field, flag, harmless, named, table, text, texts } from "../fields.js";

const anything = (description: string): Field<Record<string, unknown>> => named<unknown>({ description });

const adapter = table({
  command: text("Its command line. It speaks on stdio, or listens on the Unix socket that `{socket}` stands for."),
  extensions: texts("The programs that it is chosen for, such as `.rb`."),
  launch: anything("Added to the arguments of the launch request."),
  attach: anything("Added to the arguments of the attach request."),
});

export const debug = table({
  enable: harmless(flag("Whether the `debug` tool exists.", false), (isOn) => !isOn),
  max_sessions: { ...count("How many programs may be debugged at once.", 4), minimum: 1 },
  idle_timeout: duration("How long an unused debug session lives; 0 is until Handloom ends.", 30 * 60_000),
  adapters: named(adapter),
});

import {
  count,
  duration,
  flag,
  harmless,
  isOff,
  named,
  type Sections,
  type Setting,
  table,
  text,
  texts,
} from "../../settings/fields.js";
import type { Feature } from "../feature.js";

const ABSENT = {
  name: "debug",
  description: "A debugger: breakpoints, steps, the stack and variables.",
  needs: "[debug] enable = true",
};

/** While it is off, none of its code loads. */
export const debug: Feature = async ({ host }) =>
  host.settings.debug.enable ? (await import("./debug.js")).debugParts(host) : { absent: [ABSENT] };

const anything = (description: string): Setting<Record<string, unknown>> => named<unknown>({ description });

const adapter = table({
  command: text("Its command line. It speaks on stdio, or listens on the Unix socket that `{socket}` stands for."),
  extensions: texts("The programs that it is chosen for, such as `.rb`."),
  launch: anything("Added to the arguments of the launch request."),
  attach: anything("Added to the arguments of the attach request."),
});

export const debugSettings = {
  debug: table({
    enable: harmless(flag("Whether the `debug` tool exists.", false), isOff),
    max_sessions: { ...count("How many programs may be debugged at once.", 4), minimum: 1 },
    idle_timeout: duration("How long an unused debug session lives; 0 is until Handloom ends.", 30 * 60_000),
    adapters: named(adapter),
  }),
};

declare module "../../settings/settings.js" {
  interface Settings extends Sections<typeof debugSettings> {}
}

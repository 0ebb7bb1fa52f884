import type { UserCommand } from "../core/feature.js";
import type { Runtime } from "./types.js";

export function commandsOf({ features }: Runtime): UserCommand[] {
  return features.flatMap(({ commands = [] }) => commands);
}

/** Runs a feature's `/name` if the text starts with one. Any other text is a prompt as it stands. */
export async function interpret(runtime: Runtime, typed: string): ReturnType<UserCommand["run"]> {
  const [, name, input = ""] = /^\/(\S+)\s*(.*)/s.exec(typed) ?? [];
  const command = commandsOf(runtime).find((each) => each.name === name);
  return command ? command.run(input) : { prompt: typed };
}

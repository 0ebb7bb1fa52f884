import { basename } from "node:path";
import type { Arg } from "./words.js";

/** What is known of a command's standard input. */
export interface Input {
  text?: string;
  /** Whether curl or wget supplies it. */
  downloaded?: boolean;
}

/** One program being run, with its wrappers taken off. */
export interface Invocation {
  /** The program's name without its folder; empty for a bare assignment or redirection. */
  program: string;
  /** The program as written, and its arguments. */
  argv: Arg[];
  /** The assignments and wrappers before it that change its meaning. */
  prefix: Arg[];
  /** The whole command at each stage of unwrapping. */
  spellings: Arg[][];
  cwd: string;
  input: Input;
  /** Whether something around the program, such as a redirection, does more than read. */
  hasEffects: boolean;
  /** False when what will run is decided only at the run. */
  exact: boolean;
}

export const programOf = ([name]: Arg[]): string => basename(name?.value ?? name?.text ?? "");
export const isDownload = ({ program }: Invocation): boolean => program === "curl" || program === "wget";
export const isAssignment = ({ text }: Arg): boolean => /^\w+=/.test(text);

/** Variables that change how output looks, and never what runs. */
export const isCosmetic = (name: string): boolean => /^(LANG|LC_[A-Z]+|TZ|NO_COLOR|COLUMNS)(=|$)/.test(name);

/** Programs take their orders from upper-case variables, so a lower-case one is the script's own. */
export const isScriptVariable = (name: string): boolean => /^[a-z_][a-z\d_]*(=|$)/.test(name) || isCosmetic(name);

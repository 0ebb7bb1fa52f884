import { type Arg, literal, names } from "./words.js";

export interface Option {
  /** With its dashes, one letter of a cluster at a time. */
  name: string;
  value?: Arg;
}

export interface CommandArguments {
  options: Option[];
  operands: Arg[];
}

/**
 * Splits arguments as getopt does. `valued` lists the options that take a value. A program that runs another
 * has `optionsFirst`, since what follows its first operand is not its own.
 */
export function parseCommandArguments(args: Arg[], valued = "", optionsFirst = false): CommandArguments {
  const takesValue = names(valued);
  const options: Option[] = [];
  const operands: Arg[] = [];
  for (let at = 0; at < args.length; at++) {
    const arg = args[at] as Arg;
    const isOption = /^-./.test(arg.text);
    if (arg.text === "--") return { options, operands: operands.concat(args.slice(at + 1)) };
    if (!isOption && optionsFirst) return { options, operands: args.slice(at) };
    if (!isOption) operands.push(arg);
    else {
      for (const option of arg.text.startsWith("--") ? [longOption(arg, takesValue)] : cluster(arg, takesValue)) {
        options.push(option.value || !takesValue.includes(option.name) ? option : { ...option, value: args[++at] });
      }
    }
  }
  return { options, operands };
}

/** The values given to any of the listed options. */
export function valuesOf({ options }: CommandArguments, list: string): Arg[] {
  return options.flatMap(({ name, value }) => (value && names(list).includes(name) ? [value] : []));
}

/** Whether any word could be one of the listed options, in a cluster or cut short. It errs towards yes. */
export function mentions(args: Arg[], list: string): boolean {
  const options = names(list);
  return args.some(({ text }) => {
    const long = /^--[^=]+/.exec(text)?.[0];
    if (long) return options.some((option) => option.startsWith(long));
    return /^-[^-]/.test(text) && options.some((option) => option.length === 2 && text.includes(option.slice(1)));
  });
}

/** What follows the first `length` characters of a word, as in `of=FILE`. */
export function after(arg: Arg, length: number): Arg {
  const text = arg.text.slice(length);
  return arg.fixed ? literal(text) : { ...arg, text, value: arg.value?.slice(length) };
}

function longOption(arg: Arg, takesValue: string[]): Option {
  const [written = ""] = arg.text.split("=", 1);
  const name = takesValue.includes(written)
    ? written
    : (takesValue.find((each) => each.startsWith(written)) ?? written);
  return written === arg.text ? { name } : { name, value: after(arg, written.length + 1) };
}

function cluster(arg: Arg, takesValue: string[]): Option[] {
  const options: Option[] = [];
  for (let at = 1; at < arg.text.length; at++) {
    const name = `-${arg.text[at]}`;
    if (takesValue.includes(name) && at + 1 < arg.text.length) return [...options, { name, value: after(arg, at + 1) }];
    options.push({ name });
  }
  return options;
}

import { UsageError } from "../../../core/errors.js";

/** The option that the user typed, in any letter case. */
export function optionOf<Option extends string>(input: string, options: readonly Option[]): Option {
  const option = options.find((each) => each === input.toLowerCase());
  if (!option) throw new UsageError(`"${input}" is not a choice here. Use one of ${options.join(", ")}.`);
  return option;
}

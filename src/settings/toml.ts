import { parse, TomlError } from "smol-toml";
import { UsageError } from "../core/errors.js";

export function parseToml(text: string, file: string): object {
  if (text.includes("\0")) throw new UsageError(`${file} is not UTF-8 text; it looks like UTF-16. Save it as UTF-8.`);
  try {
    return parse(text);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const reason = error.message.split("\n")[0]?.replace("Invalid TOML document: ", "");
    throw new UsageError(`${file}:${error.line}:${error.column}: this is not valid TOML (${reason}).`);
  }
}

// What the command line feeds a workflow with: --input, a file, or a bot's message.

import { type Arguments, fromJson, isRecord, refuseDeepNesting, UsageError } from "../../core/index.js";
import { textOf } from "../../expr/values.js";
import { decodeText } from "../../host/files/encoding.js";
import { readRegular } from "../../host/files/regular.js";
import type { Host } from "../../host/host.js";
import { type Environment, variable } from "../../settings/settings.js";
import type { WorkflowRequest } from "../../workflow/definitions.js";
import { createRequest } from "../../workflow/engine/request.js";
import type { WorkflowSettings } from "../../workflow/format/schemas.js";
import { complain } from "./output.js";
import { readPiped } from "./stdin.js";

type Input = NonNullable<WorkflowSettings["input"]>;

interface InputFile {
  path: string;
  content?: string;
}

const MAX_FILE_BYTES = 10_000_000;

export function parseInput(text: string): Arguments {
  const args = fromJson(text.trim());
  refuseDeepNesting(args);
  if (isRecord(args)) return args;
  throw new UsageError(`--input is not a JSON object. Write one such as --input '{"input": "hello"}'.`);
}

/** Undefined for a workflow that takes no file. */
export async function fileRequest(
  host: Host,
  input: Input,
  flag: string | undefined,
): Promise<WorkflowRequest | undefined> {
  if (!input.sources?.includes("file")) return undefined;
  const named = flag || variable(host.settings.env, "FILE_PATH") || input.file?.path;
  const { path, content: given }: InputFile = named ? { path: named } : await pipedFile();
  const content = given ?? (await readInputFile(host, path));
  const body = { path, content, filePath: path, fileContent: content };
  return createRequest({ path: "/file", body, file: { path, content } });
}

export async function botRequest(env: Environment, input: Input): Promise<WorkflowRequest> {
  if (input.bot?.executionType !== "stateless")
    throw new UsageError("Handloom has no polling bots. Set input.bot.executionType to stateless.");
  const piped = variable(env, "BOT_MESSAGE") ? "" : ((await readPiped()) ?? "");
  const given = objectIn(piped) ?? { message: piped };
  const field = (key: string, name: string): string => textOf(given[key]) || (variable(env, `BOT_${name}`) ?? "");
  const body = {
    message: field("message", "MESSAGE"),
    chatId: field("chatId", "CHAT_ID"),
    userId: field("userId", "USER_ID"),
    platform: field("platform", "PLATFORM"),
  };
  if (!body.message)
    throw new UsageError('The bot has no message. Pipe in {"message": "hello"}, or set HANDLOOM_BOT_MESSAGE.');
  return createRequest({ path: `/bot/${body.platform}`, body });
}

/** Text, `{path, content}` or `{path}`. JSON with other keys is a document like any other. */
async function pipedFile(): Promise<InputFile> {
  const text = (await readPiped()) ?? "";
  if (!text) throw new UsageError("This workflow takes a file. Name one with --file, or pipe its text in.");
  const { path, content, ...others } = objectIn(text) ?? {};
  if (!(path || content) || Object.keys(others).length > 0) return { path: "", content: text };
  return { path: textOf(path), content: textOf(content) || undefined };
}

async function readInputFile({ paths }: Host, name: string): Promise<string> {
  const path = paths.resolve(name);
  if (paths.isClosed(path)) throw new UsageError(`${name} is closed to reading. Name another file.`);
  const source = readRegular(path, name, MAX_FILE_BYTES);
  if (!source) throw new UsageError(`${name} does not exist. Name the input file with --file.`);
  if (source.size > MAX_FILE_BYTES) throw new UsageError(`${name} is over 10 MB. Split it.`);
  return decodeText(source.start, { onGuess: (notice) => complain(`${name}: ${notice}`) });
}

function objectIn(text: string): Record<string, unknown> | undefined {
  const value = fromJson(text);
  return isRecord(value) ? value : undefined;
}

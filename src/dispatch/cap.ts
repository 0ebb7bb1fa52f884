import type { ToolOutput } from "../core/index.js";
import { cleanOutput, formatBytes, headOf, lines, messageOf, tailOf } from "../core/index.js";
import { dropLog, type Excerpt, GAP, rawEnds, readLog, takeLog } from "../host/shell/excerpts.js";
import type { IncomingCall, RunningCall } from "./stage.js";

const PAGE_BYTES = 40 * 1024;
/** What a script reads never enters the context. */
const SCRIPT_PAGE_BYTES = 320 * 1024;
const HEAD_SHARE = 1 / 5;
/** A log that has to be cut shows this much of a page from its ends, and at most as much again of its failures. */
const CUT_LOG_SHARE = 1 / 3;
/** One result may take about a third of a small context window. */
export function pageBytesFor({ turn: { model }, reader }: IncomingCall): number {
  if (reader === "script") return SCRIPT_PAGE_BYTES;
  return Math.min(PAGE_BYTES, Math.max(Math.floor((model?.contextTokens ?? Infinity) * 1.25), 2048));
}

/** The stage that masks secrets. A command's logs are masked as `cap` reads them, unless the caller wants them whole. */
export async function redact(
  output: ToolOutput,
  incoming: IncomingCall & Pick<RunningCall, "permit">,
): Promise<ToolOutput> {
  const { host, skip, permit, args, turn } = incoming;
  const { secrets } = host;
  const texts = turn.isDirect ? [] : [String(args.command ?? ""), output.text, ...(output.logs ?? []).flatMap(rawEnds)];
  await secrets.refreshFor({ paths: permit?.paths, texts });
  const details = secrets.redactDeep(output.details);
  if (!output.logs || !skip?.includes("cap")) return { ...output, details, text: secrets.redact(output.text) };
  const logs = output.logs.map((log) => cleanOutput(takeLog(log).toString()).trimEnd());
  return { ...output, details, logs: undefined, text: secrets.redact(lines(...logs, output.text)) };
}

/** The stage that cuts an output to a page. The whole goes to a spill. */
export async function cap(output: ToolOutput, incoming: IncomingCall): Promise<ToolOutput> {
  if (output.isData && !incoming.turn.model) return output;
  const text = await toPage(output, incoming).catch((error) => `The output was lost: ${messageOf(error)}`);
  return { ...output, text };
}

async function toPage({ text, logs = [], paged, ok }: ToolOutput, incoming: IncomingCall): Promise<string> {
  const { host, registry, reader } = incoming;
  const { secrets, spills } = host;
  const pageBytes = pageBytesFor(incoming);
  // Masks can be longer than what they hide, so a page gets some slack.
  if (paged && Buffer.byteLength(text) < pageBytes * 2) return text;
  try {
    const pieces = [
      ...logs.map((log) => readLog(log, secrets.redact)),
      { text, bytes: Buffer.byteLength(text), isPartial: false },
    ];
    const total = pieces.reduce((sum, piece) => sum + Buffer.byteLength(piece.text), 0);
    const isLongLog = logs.length > 0 && total > pageBytes && reader !== "script";
    const room = isLongLog ? Math.floor(pageBytes * CUT_LOG_SHARE) : pageBytes;
    const shown = share(pieces, room);
    const joined = shown.reduce((all, piece) => (all && piece && !all.endsWith("\n") ? `${all}\n` : all) + piece, "");
    if (pieces.every((piece, index) => !piece.isPartial && piece.text === shown[index])) return joined;

    const bytes = pieces.reduce((sum, piece) => sum + piece.bytes, 0);
    const size = formatBytes(bytes);
    if (!registry.find("read_file")) return `${joined.trimEnd()}\n[Cut off. The whole has ${size}.]`;
    const address = await spills.save(logs, text).catch((error: Error) => error);
    if (typeof address !== "string")
      return `${joined.trimEnd()}\n[Output was cut. The whole, ${size}, could not be saved: ${messageOf(address)}.]`;
    const log = { path: spills.pathOf(address), bytes, shown: joined, hasFailed: ok === false };
    const failures =
      logs.length > 0 && (await (await import("../host/shell/failures.js")).findFailures(log, room, secrets.redact));
    return lines(
      joined.trimEnd(),
      failures && `[Failures in the part that was cut:]\n${failures}`,
      `[Output was cut. All ${size} are in ${address}, which read_file, tail_file and search_local take as a path.]`,
    );
  } finally {
    for (const log of logs) dropLog(log);
  }
}

/** Small pieces stay whole and large ones share the rest, so that a flood on stdout cannot hide stderr. */
function share(pieces: Excerpt[], pageBytes: number): string[] {
  const sized = pieces.map(({ text }) => ({ text, bytes: Buffer.byteLength(text) }));
  let room = pageBytes;
  for (const [rank, piece] of sized.toSorted((a, b) => a.bytes - b.bytes).entries()) {
    const allowed = Math.floor(room / (pieces.length - rank));
    const head = Math.floor(allowed * HEAD_SHARE);
    if (piece.bytes > allowed) piece.text = headOf(piece.text, head) + GAP + tailOf(piece.text, allowed - head);
    room -= Math.min(piece.bytes, allowed);
  }
  return sized.map(({ text }) => text);
}

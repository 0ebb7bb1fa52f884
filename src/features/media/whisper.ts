// Transcription on this machine, by whisper.cpp.

import { stat } from "node:fs/promises";
import { join } from "node:path";
import { type Call, HOUR, messageOf, ToolError } from "../../core/index.js";
import type { Source } from "../../host/files/lines.js";
import type { Host } from "../../host/host.js";
import { type Bench, checkSize, INPUT, installCommand, withCopy } from "./programs.js";
import { audioTypeOf, render, type Segment, type Transcription } from "./transcript.js";
import { locateModel } from "./whisper-model.js";

const MAX_BYTES = 2_000_000_000;
const MAX_HOURS = 4;
const SAMPLE_RATE = 16_000;
/** What whisper.cpp reads by itself, but for Opus in Ogg. */
const NATIVE = ["wav", "flac", "mp3", "ogg"];
/** Only formats that hold their own sound. A playlist would lead ffmpeg to other files and to the network. */
const CONTAINERS = "wav,w64,flac,mp3,ogg,mov,matroska,aac,ac3,aiff,amr,asf,au,avi,caf,flv,mpeg,mpegts,wv";
const LINE = /^\[([\d:.]+) --> ([\d:.]+)\] (.*)$/gm;

export async function runWhisper(job: Transcription, source: Source, host: Host, call: Call): Promise<string> {
  if (!host.programs.find("whisper-cli")) {
    const otherwise = "The user can also set [transcribe] backend to openai, groq or local.";
    throw new ToolError(
      `whisper-cli is not installed. Install it with: ${installCommand("whisper-cli")}\n${otherwise}`,
    );
  }
  checkSize(source, job.file, MAX_BYTES, "Split it, or take out its sound with ffmpeg.");
  const canConvert = host.programs.find("ffmpeg");
  const isNative =
    NATIVE.includes(audioTypeOf(source.start) ?? "") && !source.start.subarray(0, 64).includes("OpusHead");
  if (!canConvert && !isNative) {
    const install = installCommand("ffmpeg");
    throw new ToolError(
      `${job.file} is not WAV, FLAC, MP3 or Ogg Vorbis, so it needs ffmpeg. Install it with: ${install}`,
    );
  }

  return withCopy(source, host, call, async (bench) => {
    // Before the model is fetched, so that a file with no sound costs no download.
    const audio = canConvert ? await convert(job.file, bench) : INPUT;
    const options = {
      "--model": await locateModel(job, host, call),
      "--file": audio,
      "--language": job.language || "auto",
      "--prompt": job.prompt,
      "--temperature": job.temperature,
    };
    const args = Object.entries(options).flatMap(([name, value]) => (value ? [name, `${value}`] : []));
    const { stdout, stderr } = await bench.run("whisper-cli", ["--no-prints", ...args], MAX_HOURS * HOUR);
    // It exits with 0 after an unknown language, or a file that it cannot decode.
    const fault = /^error: (.*)/m.exec(stderr)?.[1];
    if (fault) throw new ToolError(`whisper-cli failed on ${job.file}: ${fault}.`);
    return render(segmentsOf(stdout), job.format);
  });
}

/** Gives the name of a WAV file as whisper.cpp wants it. */
async function convert(name: string, { folder, run }: Bench): Promise<string> {
  const output = "sound.wav";
  const maxSeconds = MAX_HOURS * 3600;
  const input = ["-protocol_whitelist", "file", "-format_whitelist", CONTAINERS, "-i", INPUT];
  const sound = ["-vn", "-ac", "1", "-ar", `${SAMPLE_RATE}`, "-c:a", "pcm_s16le", "-t", `${maxSeconds + 2}`];
  await run("ffmpeg", ["-nostdin", "-loglevel", "error", ...input, ...sound, output], HOUR / 6).catch((error) => {
    throw messageOf(error).includes("does not contain any stream") ? new ToolError(`${name} has no sound.`) : error;
  });
  const { size } = await stat(join(folder, output));
  if (size / 2 / SAMPLE_RATE > maxSeconds + 1) throw new ToolError(`${name} lasts over ${MAX_HOURS} hours. Split it.`);
  return output;
}

function segmentsOf(printed: string): Segment[] {
  const seconds = (clock: string): number => clock.split(":").reduce((sum, part) => sum * 60 + Number(part), 0);
  return [...printed.matchAll(LINE)]
    .map(([, start = "", end = "", text = ""]) => ({ start: seconds(start), end: seconds(end), text }))
    .filter(({ text }) => text.trim() !== "[BLANK_AUDIO]");
}

import type { Transcriber } from "./backends.js";

export type TranscriptFormat = "text" | "srt" | "vtt";

export interface Transcription {
  file: string;
  backend?: Transcriber;
  /** Another address for a backend that is a server. */
  baseUrl?: string;
  model?: string;
  /** A ggml file for whisper.cpp. */
  modelPath?: string;
  language?: string;
  prompt?: string;
  temperature?: number;
  format?: TranscriptFormat;
}

/** Times are in seconds. */
export interface Segment {
  start: number;
  end: number;
  text: string;
}

/** By their first bytes. */
const SIGNATURES: [RegExp, string][] = [
  [/^52494646.{8}57415645/, "wav"],
  [/^664c6143/, "flac"],
  // An ID3 tag, or a frame of layer III.
  [/^(494433|ff[ef][23ab])/, "mp3"],
  [/^4f676753/, "ogg"],
  [/^.{8}66747970/, "mp4"],
  [/^1a45dfa3/, "webm"],
  [/^000001ba/, "mpeg"],
];

export function render(segments: Segment[], format: TranscriptFormat = "text"): string {
  const spoken = segments.map((segment) => ({ ...segment, text: segment.text.trim() })).filter(({ text }) => text);
  if (format === "text") return spoken.map(({ text }) => text).join("\n");
  const clock = (seconds: number): string => {
    const time = new Date(Math.round(seconds * 1000)).toISOString().slice(11, 23);
    return format === "srt" ? time.replace(".", ",") : time;
  };
  const cues = spoken.map(({ start, end, text }) => `${clock(start)} --> ${clock(end)}\n${text}`);
  return (format === "srt" ? cues.map((cue, index) => `${index + 1}\n${cue}`) : ["WEBVTT", ...cues]).join("\n\n");
}

/** The usual extension of a recording, if it is of a kind that the servers take. */
export function audioTypeOf(bytes: Buffer): string | undefined {
  const start = bytes.toString("hex", 0, 12);
  return SIGNATURES.find(([signature]) => signature.test(start))?.[1];
}

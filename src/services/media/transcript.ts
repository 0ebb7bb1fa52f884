import type { Backend } from "./backends.js";

export type Format = "text" | "srt" | "vtt";

export interface Transcription {
  file: string;
  backend?: Backend;
  /** Another address for a backend that is a server. */
  baseUrl?: string;
  model?: string;
  /** A ggml file for whisper.cpp. */
  modelPath?: string;
  language?: string;
  prompt?: string;
  temperature?: number;
  format?: Format;
}

/** Times are in seconds. */
export interface Segment {
  start: number;
  end: number;
  text: string;
}

export function render(segments: Segment[], format: Format = "text"): string {
  const spoken = segments.map((segment) => ({ ...segment, text: segment.text.trim() })).filter(({ text }) => text);
  if (format === "text") return spoken.map(({ text }) => text).join("\n");
  const clock = (seconds: number): string => {
    const time = new Date(Math.round(seconds * 1000)).toISOString().slice(11, 23);
    return format === "srt" ? time.replace(".", ",") : time;
  };
  const cues = spoken.map(({ start, end, text }) => `${clock(start)} --> ${clock(end)}\n${text}`);
  return (format === "srt" ? cues.map((cue, index) => `${index + 1}\n${cue}`) : ["WEBVTT", ...cues]).join("\n\n");
}

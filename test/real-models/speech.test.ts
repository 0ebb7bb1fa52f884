// The real whisper.cpp with a real model, on speech that espeak-ng makes.
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { beforeEach, expect, test, vi } from "vitest";
import { cli } from "../support/cli.js";
import { mockHub } from "../support/hub.js";
import { missing, needProgram } from "../support/programs.js";
import { scratch } from "../support/scratch.js";
import { workspace } from "../support/toolbox.js";
import { site } from "../support/web.js";
import { workflowSpace } from "../support/workflows.js";
import { SLOW } from "./support.js";

const MODEL = resolve("node_modules/.cache/handloom-speech-model/ggml-tiny.bin");
const WORDS = /please call me tomorrow morning/i;
const speak = ({ sh }) => sh("espeak-ng -v en-us -s 140 -w a.wav 'Please call me tomorrow morning.'");
const OFFLINE = { config: `[transcribe]\nmodel_path = "${MODEL}"\nlanguage = "en"`, before: speak };

vi.setConfig({ testTimeout: SLOW.timeout });

/** A folder whose whisper-cli runs the real one on 4 s of each 30 s window, for a fraction of the work. */
let bin: string;

beforeEach((context) => {
  const [whisper] = ["whisper-cli", "espeak-ng", "ffmpeg"].map((name) => needProgram(context, name));
  bin = scratch().cwd;
  const script = `#!/bin/sh\nexec '${whisper}' --audio-ctx 192 --beam-size 1 --threads 1 "$@"\n`;
  writeFileSync(join(bin, "whisper-cli"), script, { mode: 0o755 });
  vi.stubEnv("PATH", bin + delimiter + process.env.PATH);
  if (!existsSync(MODEL)) missing(context, "The speech model (run `node scripts/prepare-speech-model.mjs`)");
  return vi.unstubAllEnvs;
});

test("the built command fetches the model once, and transcribes with no key in the audit preset", async () => {
  const hub = await mockHub({ "ggerganov/whisper.cpp": { "ggml-base.bin": readFileSync(MODEL) } });
  const space = scratch({}, { HF_ENDPOINT: hub.origin });
  speak(space);
  const run = (language = undefined) =>
    cli(space, ["call", "transcribe_audio", JSON.stringify({ file: "a.wav", language }), "--preset", "audit"]);
  expect(await run()).toEqual({
    code: 0,
    stdout: expect.stringMatching(WORDS),
    stderr: expect.stringContaining("Downloading ggerganov/whisper.cpp/ggml-base.bin"),
  });
  hub.requests.length = 0;
  expect(await run("en")).toEqual({ code: 0, stdout: expect.stringMatching(WORDS), stderr: "" });
  expect(hub.requests).toEqual([]);
});

test("an M4A goes through ffmpeg, under any name", async () => {
  const { sh, text, tmp } = await workspace(OFFLINE);
  sh("ffmpeg -i a.wav b.m4a && mv b.m4a './-i concat:x'");
  expect(await text("transcribe_audio", { file: "-i concat:x" })).toMatch(WORDS);
  expect(readdirSync(tmp).join()).not.toContain("handloom-media");
});

test("without ffmpeg an MP3 is still read, and other formats yield the command", async () => {
  const source = scratch();
  speak(source);
  source.sh("ffmpeg -i a.wav a.mp3 a.opus; head -c 20 a.wav > cut.wav");
  const { text } = await workspace({ config: OFFLINE.config, env: { PATH: bin } });
  const hear = (name) => text("transcribe_audio", { file: source.path(name) });
  expect(await hear("a.mp3")).toMatch(WORDS);
  expect(await hear("a.opus")).toMatch(/needs ffmpeg\. Install it with: .*install ffmpeg$/);
  expect(await hear("cut.wav")).toMatch(/^whisper-cli failed on .*cut.wav: /);
});

test("a workflow makes subtitles", async () => {
  const transcribe = { file: "a.wav", responseFormat: "srt", prompt: "--help" };
  const { output } = await workflowSpace({ hear: { transcribe } }, OFFLINE);
  expect(await output()).toMatch(/^1\n00:00:00,000 --> 00:00:0\d,\d{3}\nPlease call me/);
});

test("a playlist leads neither to another file nor to a server", async () => {
  const { origin, requests } = await site({});
  const files = {
    "list.wav": "ffconcat version 1.0\nfile a.wav\n",
    "list.m3u8": `#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n${origin}/a.ts\n#EXT-X-ENDLIST\n`,
  };
  const { text } = await workspace({ ...OFFLINE, files });
  for (const file of Object.keys(files)) expect(await text("transcribe_audio", { file })).toMatch(/not on whitelist/);
  expect(requests).toEqual([]);
});

test("a wrong language or model is named, as is a video with no sound", async () => {
  const { text, sh } = await workspace({ before: speak, deny: ["read_file:closed.bin"] });
  const hear = (args) => text("transcribe_audio", { file: "a.wav", ...args });
  expect(await hear({ modelPath: MODEL, language: "xx" })).toBe("whisper-cli failed on a.wav: unknown language 'xx'.");
  expect(await hear({ modelPath: "a.wav" })).toMatch(/^a.wav is not a whisper.cpp model/);
  expect(await hear({ modelPath: "closed.bin" })).toMatch(/^permission denied/);
  expect(await hear({ model: "../base" })).toMatch(/^whisper.cpp has no model/);
  expect(await hear({ model: "whisper-1" })).toMatch(/^Hugging Face refused.*model_path/);
  sh("ffmpeg -f lavfi -i color=d=1 mute.mp4");
  expect(await hear({ file: "mute.mp4" })).toBe("mute.mp4 has no sound.");
});

test("a long recording shows its words as they come, and can be cancelled", async () => {
  const { sh, call, tmp } = await workspace(OFFLINE);
  sh("ffmpeg -i a.wav -af apad=whole_dur=300 long.wav");
  const stop = new AbortController();
  const emit = ({ type, text }) => type === "tool_progress" && /call me/.test(text) && stop.abort();
  expect(await call("transcribe_audio", { file: "long.wav" }, { signal: stop.signal, emit })).toEqual({
    ok: false,
    text: "Cancelled by the user.",
  });
  expect(readdirSync(tmp).join()).not.toContain("handloom-media");
});

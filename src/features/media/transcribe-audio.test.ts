// The choice of a backend, and the backends that are servers. The real whisper.cpp is in test/real-models.
import { expect, test } from "vitest";
import { workspace } from "../../../test/support/toolbox.js";
import { site } from "../../../test/support/web.js";
import { workflowSpace } from "../../../test/support/workflows.js";

const WAV = "RIFF....WAVEfmt sound";
const HELLO = { json: { text: " Hello there. ", segments: [{ start: 0, end: 3661.5, text: " Hello there." }] } };

/** Every backend points at one mock, and the keys are set. No program is installed. */
async function surroundings(section = "", answer = HELLO) {
  const { origin, requests } = await site(answer);
  const services = ["openai", "groq", "transcribe"].map(
    (name) => `[services.${name}]\nbase_url = "${origin}/${name}"\n`,
  );
  const options = {
    files: { "my talk": WAV, "notes.wav": "no sound", "empty.wav": "" },
    env: { OPENAI_API_KEY: "o1", GROQ_API_KEY: "g1", PATH: "", SERVER: origin },
    config: `${services.join("")}[transcribe]\n${section.replace("ORIGIN", origin)}`,
  };
  async function read({ url, headers, body }) {
    const { file, ...fields } = Object.fromEntries(await new Response(body, { headers }).formData());
    return { url, key: headers.authorization, file: [file.name, await file.text()], ...fields };
  }
  return { options, origin, sent: () => Promise.all(requests.map(read)) };
}

async function callWith(section, args = {}, { answer, ...more } = {}) {
  const { options, sent } = await surroundings(section, answer);
  const { call } = await workspace({ ...options, ...more });
  return { ...(await call("transcribe_audio", { file: "my talk", ...args })), sent: await sent() };
}

test.each([
  [
    'backend = "openai"',
    { language: "pt-BR" },
    { url: "/openai/audio/transcriptions", key: "Bearer o1", model: "gpt-transcribe", "languages[]": "pt" },
  ],
  [
    'backend = "groq"\nlanguage = "DE"',
    {},
    { url: "/groq/audio/transcriptions", key: "Bearer g1", model: "whisper-large-v3", language: "de" },
  ],
  ['base_url = "ORIGIN"\nmodel = "m"', { language: "auto" }, { url: "/v1/audio/transcriptions", model: "m" }],
  ['base_url = "ORIGIN/inference"', {}, { url: "/inference", model: "whisper-1" }],
  [
    'backend = "groq"\nmodel = "m"',
    { backend: "local", baseUrl: "file:///ignored" },
    { url: "/transcribe/audio/transcriptions", model: "whisper-1" },
  ],
])("with %j and %j", async (section, args, fields) => {
  expect(await callWith(section, args)).toEqual({
    ok: true,
    text: args.baseUrl ? expect.stringMatching(/^Hello there\.\n\[Not a parameter.*: baseUrl\./) : "Hello there.",
    sent: [{ file: ["audio.wav", WAV], response_format: "json", ...fields }],
  });
});

test.each([
  ["srt", "1\n00:00:00,000 --> 01:01:01,500\nHello there."],
  ["vtt", "WEBVTT\n\n00:00:00.000 --> 01:01:01.500\nHello there."],
])("%s is made from a model's segments", async (format, text) => {
  const sent = [{ model: "whisper-1", response_format: "verbose_json" }];
  expect(await callWith('backend = "openai"', { format })).toMatchObject({ text, sent });
});

test("a key alone sends nothing away, even with full access", async () => {
  const { text, sent } = await callWith("", {}, { permission: "danger-full-access" });
  expect(text).toMatch(/^whisper-cli is not installed\. Install it with: /);
  expect(sent).toEqual([]);
});

test("a hosted backend that only the call names needs the user's yes", async () => {
  const refusal = /^permission denied.*uploads the recording to OpenAI/;
  expect(await callWith('backend = "groq"', { backend: "OpenAI" })).toEqual({
    ok: false,
    text: expect.stringMatching(refusal),
    sent: [],
  });
  const approved = await callWith("", { backend: "openai" }, { onAsk: () => true });
  expect(approved).toMatchObject({ ok: true, sent: [{ key: "Bearer o1" }] });
});

test("an untrusted project cannot choose a backend", async () => {
  const files = { "my talk": WAV, ".handloom/config.toml": '[transcribe]\nbackend = "openai"' };
  expect(await callWith("", {}, { files })).toMatchObject({ ok: false, sent: [] });
});

test.each([
  [{ file: "notes.wav" }, {}, /^notes.wav is not WAV/],
  [{ file: "empty.wav" }, {}, /^empty.wav is empty/],
  [
    {},
    { before: ({ sh }) => sh("/usr/bin/truncate -s 26MB 'my talk'"), env: { GROQ_API_KEY: "g" } },
    /over the limit of 25 MB/,
  ],
  [{}, { env: {} }, /^Groq needs GROQ_API_KEY/],
  [{}, { deny: ["read_file:my talk"] }, /^permission denied/],
  [{}, { deny: ["transcribe_audio:127.0.0.1"] }, /^permission denied/],
])("nothing is uploaded in case %#", async (args, options, message) => {
  const result = await callWith('backend = "groq"', args, options);
  expect(result).toEqual({ ok: false, text: expect.stringMatching(message), sent: [] });
});

test.each([
  [{ json: { error: "failed to read audio" } }, {}, "The transcription server failed: failed to read audio."],
  [
    { json: { text: "a" } },
    { format: "srt" },
    "The transcription server failed: whisper-1 gave no times, which srt needs.",
  ],
  [{ json: { text: "" } }, {}, "[No speech was recognised.]"],
])("a server's answer %j", async (answer, args, text) => {
  expect((await callWith('base_url = "ORIGIN"', args, { answer })).text).toBe(text);
});

test("a workflow's transcribe takes its author's backend and address", async () => {
  const { options, sent } = await surroundings();
  const transcribe = {
    file: "{{ get('name') }}",
    backend: "Groq",
    baseURL: "{{ env('SERVER') }}/v2",
    prompt: "Names: Zoë",
    temperature: 0.2,
    responseFormat: "verbose_json",
  };
  const { output } = await workflowSpace({ hear: { transcribe } }, options);
  expect(await output({ name: "my talk" })).toBe("Hello there.");
  expect(await sent()).toMatchObject([
    { url: "/v2/audio/transcriptions", key: "Bearer g1", prompt: "Names: Zoë", temperature: "0.2" },
  ]);
});

test.each([
  [{ backend: "openai", baseURL: "{{ get('server') }}" }, "its host cannot come from a request"],
  [{ backend: "deepgram" }, "backend cannot be deepgram"],
  [{}, "whisper-cli is not installed"],
])("a workflow's transcribe with %j uploads nothing", async (fields, message) => {
  const { options, origin, sent } = await surroundings();
  const { output } = await workflowSpace({ hear: { transcribe: { file: "my talk", ...fields } } }, options);
  await expect(output({ server: origin })).rejects.toThrow(message);
  expect(await sent()).toEqual([]);
});

test("when OpenAI no longer has its model for times, the error names the backends that give them", async () => {
  const answer = { status: 404, json: { error: { message: "The model does not exist" } } };
  expect((await callWith('backend = "openai"', { format: "srt" }, { answer })).text).toMatch(
    /not exist.*groq and whisper-cpp/,
  );
});

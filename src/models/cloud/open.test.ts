import { createHash, createHmac } from "node:crypto";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { EventStreamCodec } from "@smithy/core/event-streams";
import { describe, expect, test } from "vitest";
import { FORMATS } from "../../../test/support/formats.js";
import { scratch } from "../../../test/support/scratch.js";
import { serve } from "../../../test/support/server.js";
import { recorder, refuse, vendor } from "../../../test/support/wire.js";
import { openModel } from "../open.js";

/** Each library would otherwise look for its cloud's metadata service. */
const NO_METADATA = {
  AWS_EC2_METADATA_DISABLED: "true",
  METADATA_SERVER_DETECTION: "none",
  AZURE_TOKEN_CREDENTIALS: "AzureCliCredential",
};

async function cloud(model, replies, { env = {}, prepare = (_box) => ({}), baseUrl = undefined } = {}) {
  const { origin, requests } = await vendor(replies);
  const box = scratch({}, { ...NO_METADATA, GCE_METADATA_HOST: new URL(origin).host, ...env });
  Object.assign(box.env, await prepare(box));
  box.configure("[agent]\nretries = 0");
  const opened = await openModel(await box.settings({ model, baseUrl: baseUrl ?? origin }), recorder());
  const request = { system: "", messages: [{ role: "user", text: "Hi" }], tools: [], thinking: "auto" };
  return { requests, send: () => opened.send(request, recorder()) };
}

describe("Bedrock", () => {
  const codec = new EventStreamCodec(String, (text) => Buffer.from(text));
  const frame = (headers, body) =>
    codec.encode({
      headers: Object.fromEntries(Object.entries(headers).map(([name, value]) => [name, { type: "string", value }])),
      body: Buffer.from(JSON.stringify(body)),
    });
  const events = FORMATS.anthropic
    .stream()
    .map((event) => frame({ ":event-type": "chunk" }, { bytes: Buffer.from(event.slice(6)).toString("base64") }));
  const streaming = (frames) => (res) => {
    const bytes = Buffer.concat(frames);
    res.writeHead(200, { "content-type": "application/vnd.amazon.eventstream" });
    for (let at = 0; at < bytes.length; at += 50) res.write(bytes.subarray(at, at + 50));
    res.end();
  };
  const CLAUDE = "bedrock/us.anthropic.claude-haiku-4-5-20251001-v1:0";
  const keyed = { env: { AWS_BEARER_TOKEN_BEDROCK: "key-1", AWS_REGION: "us-west-2" } };

  /** Signature version 4, worked out from what arrived. */
  function signatureOf({ url, headers, raw }, secret) {
    const sha256 = (text) => createHash("sha256").update(text).digest("hex");
    const [, scope, signed] = /Credential=\w+\/(\S+), SignedHeaders=(\S+),/.exec(headers.authorization);
    const listed = signed.split(";").map((name) => `${name}:${headers[name]}\n`);
    const canonical = [
      "POST",
      url.split("/").map(encodeURIComponent).join("/"),
      "",
      listed.join(""),
      signed,
      sha256(raw),
    ];
    const toSign = ["AWS4-HMAC-SHA256", headers["x-amz-date"], scope, sha256(canonical.join("\n"))].join("\n");
    const hmac = (key, text) => createHmac("sha256", key).update(text).digest();
    return [...scope.split("/"), toSign].reduce(hmac, `AWS4${secret}`).toString("hex");
  }

  test("signs with the profile's keys and region, and reads the binary stream", async () => {
    const prepare = ({ put, home }) => {
      put({
        [join(home, ".aws/config")]: "[profile work]\nregion = eu-west-3",
        [join(home, ".aws/credentials")]:
          "[work]\naws_access_key_id = ID\naws_secret_access_key = dummy\naws_session_token = T",
      });
      return { AWS_PROFILE: "work" };
    };
    const { send, requests } = await cloud(CLAUDE, [streaming(events)], { prepare });
    expect(await send()).toMatchObject({
      text: "Héllo",
      calls: [{ name: "read" }],
      usage: { cost_usd: expect.any(Number) },
    });
    const [{ url, headers, body }] = requests;
    expect(url).toBe("/model/us.anthropic.claude-haiku-4-5-20251001-v1%3A0/invoke-with-response-stream");
    expect([body.anthropic_version, body.model, body.stream, headers["x-amz-security-token"]]).toEqual([
      "bedrock-2023-05-31",
      undefined,
      undefined,
      "T",
    ]);
    expect(headers.authorization).toMatch(
      new RegExp(`Credential=ID/\\d+/eu-west-3/bedrock/.*Signature=${signatureOf(requests[0], "dummy")}$`),
    );
  });

  test.each([
    ["throttlingException", "Too many tokens, please wait", /could not answer.*Too many tokens/],
    ["validationException", "Input is too long for requested model.", /conversation is too long/],
  ])("a %s in the stream is an error", async (type, message, expected) => {
    const { send } = await cloud(
      CLAUDE,
      [streaming([events[0], frame({ ":exception-type": type }, { message })])],
      keyed,
    );
    await expect(send()).rejects.toThrow(expected);
  });

  test("another maker's model speaks chat completions, and an API key needs no signature", async () => {
    const { send, requests } = await cloud("bedrock/openai.gpt-oss-120b-1:0", [FORMATS.chat.stream()], keyed);
    await send();
    expect(requests).toMatchObject([
      { url: "/openai/v1/chat/completions", headers: { authorization: "Bearer key-1" } },
    ]);
  });

  test("says how to sign in", async () => {
    await expect((await cloud(CLAUDE, [])).send()).rejects.toThrow(/Could not sign in to bedrock.*aws sso login/);
  });

  test("sends its credentials to no other host", async () => {
    await expect(cloud(CLAUDE, [], { ...keyed, baseUrl: "https://other.invalid" })).rejects.toThrow(
      "are not sent to other.invalid",
    );
  });
});

describe("Vertex", () => {
  async function prepare({ put, home }) {
    let count = 0;
    const token_url = await serve((_, res) =>
      res
        .writeHead(200, { "content-type": "application/json" })
        .end(JSON.stringify({ access_token: `t${++count}`, expires_in: 3600 })),
    );
    const [file, account] = [join(home, "subject"), join(home, "account.json")];
    const fields = { type: "external_account", audience: "a", subject_token_type: "jwt", quota_project_id: "payer" };
    put({ [file]: "jwt", [account]: JSON.stringify({ ...fields, token_url, credential_source: { file } }) });
    return { GOOGLE_APPLICATION_CREDENTIALS: account, GOOGLE_CLOUD_PROJECT: "p", GOOGLE_CLOUD_LOCATION: "us-east5" };
  }
  const PLACE = "/v1/projects/p/locations/us-east5/publishers";

  test("Gemini gets a token, and a new one when that is refused", async () => {
    const ok = FORMATS.google.stream();
    const { send, requests } = await cloud("vertex/gemini-3.8-flash", [ok, refuse(401, "Expired"), ok], { prepare });
    for (const _ of [1, 2]) expect((await send()).text).toBe("Héllo");
    expect(requests.map(({ headers }) => headers.authorization)).toEqual(["Bearer t1", "Bearer t1", "Bearer t2"]);
    expect(requests[0]).toMatchObject({
      url: `${PLACE}/google/models/gemini-3.8-flash:streamGenerateContent?alt=sse`,
      headers: { "x-goog-user-project": "payer" },
    });
  });

  test("Claude is named in the path", async () => {
    const { send, requests } = await cloud("vertex/claude-haiku-4-5@20251001", [FORMATS.anthropic.stream()], {
      prepare,
    });
    await send();
    const [{ url, body }] = requests;
    expect([url, body.anthropic_version, body.stream, body.model]).toEqual([
      `${PLACE}/anthropic/models/claude-haiku-4-5@20251001:streamRawPredict`,
      "vertex-2023-10-16",
      true,
      undefined,
    ]);
  });
});

describe("Azure", () => {
  test.each([
    ["my-deployment", "responses", "/openai/v1/responses", "api-key"],
    ["DeepSeek-V4", "chat", "/openai/v1/chat/completions", "api-key"],
    ["claude-sonnet-5", "anthropic", "/anthropic/v1/messages", "x-api-key"],
  ])("%s speaks %s", async (name, format, url, header) => {
    const { send, requests } = await cloud(`azure/${name}`, [FORMATS[format].stream()], {
      env: { AZURE_OPENAI_API_KEY: "key-1" },
    });
    await send();
    expect(requests).toMatchObject([{ url, headers: { [header]: "key-1" }, body: { model: name } }]);
  });

  test("signs in through the az on PATH, and never through one in the workspace", async () => {
    const prepare = ({ put, root, cwd }) => {
      for (const [folder, accessToken] of [
        [join(root, "bin"), "real"],
        [cwd, "planted"],
      ]) {
        put({ [join(folder, "az")]: `#!/bin/sh\necho '${JSON.stringify({ accessToken, expires_on: 4e9 })}'` });
        chmodSync(join(folder, "az"), 0o755);
      }
      return { PATH: `${cwd}:${join(root, "bin")}:${process.env.PATH}` };
    };
    const { send, requests } = await cloud("azure/gpt-5.5", [FORMATS.responses.stream()], { prepare });
    await send();
    expect(requests[0].headers.authorization).toBe("Bearer real");
  });
});

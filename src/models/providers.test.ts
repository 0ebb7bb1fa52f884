import { expect, test } from "vitest";
import { FORMATS } from "../../test/support/formats.js";
import { scratch } from "../../test/support/scratch.js";
import { recorder, refuse, vendor } from "../../test/support/wire.js";
import { serverBackends } from "./backends.js";
import { locateServer } from "./endpoint.js";
import { openModel } from "./open.js";

async function lab(replies, toml, env = {}) {
  const { origin, requests } = await vendor(replies);
  const box = scratch({}, env);
  box.configure(`[providers.lab]\nbase_url = "${origin}"\n${toml}`);
  const model = await openModel(await box.settings({ model: "lab/m" }), recorder());
  const send = () =>
    model.send({ system: "", messages: [{ role: "user", text: "Hi" }], tools: [], thinking: "auto" }, recorder());
  return { send, requests };
}

const COUNTING = `api_key_command = 'echo x >> ~/count; echo "long-key-$(wc -l < ~/count | tr -d " ")"'`;

test.each(["chat", "responses", "anthropic", "google"])(
  "a provider speaks %s, with its headers and its command's key",
  async (name) => {
    const { stream, url, keyHeader } = FORMATS[name];
    const toml = `format = "${name}"\napi_key_command = "echo key-1"\nheaders = { X-Team = "\${TEAM}" }`;
    const { send, requests } = await lab([stream()], toml, { TEAM: "blue" });
    expect((await send()).text).toBe("Héllo");
    expect(requests).toMatchObject([{ url, headers: { ...keyHeader, "x-team": "blue" } }]);
  },
);

test("a command's key is kept until it is refused, and never shown", async () => {
  const ok = FORMATS.chat.stream();
  const { send, requests } = await lab([ok, ok, refuse(401, "Expired"), ok, refuse(401, "Bad long-key-3")], COUNTING);
  for (const _ of [1, 2, 3]) await send();
  await expect(send()).rejects.toThrow("(401: Bad [key]). Check the api_key_command of [providers.lab].");
  expect(requests.map(({ headers }) => headers.authorization.at(-1)).join("")).toBe("111223");
});

test.each([
  ["echo locked >&2; exit 3", "it ended with code 3. locked"],
  ["true", "it printed nothing"],
  ["yes", "far more than a key"],
  ["echo a; echo b", "holds a line break"],
])("the key command %j gets a clear error", async (command, message) => {
  const { send, requests } = await lab([], `api_key_command = "${command}"`);
  await expect(send()).rejects.toThrow(message);
  expect(requests).toEqual([]);
});

// These only work out an address: nothing is sent.
test("an entry with no base URL adds to a built-in backend, and what it adds stays with that backend's host", async () => {
  const box = scratch();
  box.configure('[providers.anthropic]\napi_key_command = "echo k"\nheaders = { a = "b" }');
  const settings = await box.settings();
  const locate = (baseUrl) => locateServer("anthropic", serverBackends(settings).get("anthropic"), settings, baseUrl);
  expect(locate()).toMatchObject({ format: "anthropic", headers: { a: "b" }, authorize: expect.any(Function) });
  const { headers, authorize } = locate("https://other.invalid");
  expect([headers, authorize]).toEqual([{}, undefined]);
});

test("an entry that is no built-in backend needs a base URL", async () => {
  const box = scratch();
  box.configure('[providers.lab]\nformat = "chat"');
  await expect(openModel(await box.settings({ model: "lab/m" }), recorder())).rejects.toThrow(
    "[providers.lab] needs a base_url",
  );
});

import { expect, test } from "vitest";
import manifest from "../../../package.json" with { type: "json" };
import { bareCall } from "../../../test/support/call.js";
import { workspace } from "../../../test/support/toolbox.js";
import { PLAYWRIGHT } from "./playwright.js";
import { createPolicy } from "./policy.js";

// Only the decision is taken here. Nothing connects, and every name is one that needs no look-up.
async function decider(config, options = {}) {
  const policy = createPolicy((await workspace({ config, ...options })).runtime.host);
  const decide = (url) =>
    policy.admit(new URL(url)).then(
      () => "admitted",
      ({ message }) => message,
    );
  return { policy, decide };
}

test("allow_private_hosts opens one host and port, and never a link-local or metadata address", async () => {
  const closed = [
    "169.254.169.254:80",
    "169.254.1.1:80",
    "[fe80::1]:80",
    "100.100.100.200:80",
    "[::ffff:a9fe:a9fe]:80",
    ...["[fd00:ec2::254]:80", "[fd00:ec2::23]:80", "[fd20:ce::254]:80", "[fd00:c1::a9fe:a9fe]:80"],
  ];
  const hosts = ["http://LocalHost:3000/", "10.0.0.5:443", "10.0.0.6", ...closed];
  const { decide } = await decider(`[browser]\nallow_private_hosts = ${JSON.stringify(hosts)}
[tools.web]\nallow_private_hosts = true`);
  expect(await decide("http://localhost:3000/a")).toBe("admitted");
  expect(await decide("https://10.0.0.5")).toBe("admitted");
  expect(await decide("http://localhost:3001")).toBe(
    "localhost is a loopback address, so it was not contacted. The user can allow it with --allow-host localhost:3001, or under [network] allow in the settings.",
  );
  for (const url of ["http://10.0.0.5", "http://10.0.0.6", "http://0x7f.1:3000"])
    expect(await decide(url)).toContain("was not contacted");
  for (const host of closed) expect(await decide(`http://${host}`)).toContain("No setting opens it.");
});

test("the allow list opens no private address, and an agent's list only narrows it", async () => {
  const config = `[browser]
allow_private_hosts = ["a.localhost:80", "x.a.localhost:80", "xa.localhost:80", "b.localhost:80", "bücher.localhost:80"]
[browser.url_allowlist]
domains = ["*.A.localhost", "https://bücher.localhost/shop", "10.0.0.1"]
[agents.narrow]
browser_url_allowlist = ["x.a.localhost", "b.localhost"]`;
  const { decide } = await decider(config);
  for (const host of ["a", "x.a", "bücher"]) expect(await decide(`http://${host}.localhost`)).toBe("admitted");
  expect(await decide("http://xa.localhost")).toContain("is not on [browser.url_allowlist]");
  expect(await decide("http://10.0.0.1")).toContain("is a private address");

  const narrow = await decider(config, { agent: "narrow" });
  expect(await narrow.decide("http://x.a.localhost")).toBe("admitted");
  expect(await narrow.decide("http://a.localhost")).toContain("is not on this agent's browser_url_allowlist");
  expect(await narrow.decide("http://b.localhost")).toContain("is not on [browser.url_allowlist]");
});

test("rules on domains bind every request, and one that asks holds until the gate has passed the domain", async () => {
  const rule = (tool, pattern, verdict) =>
    `[[rules]]\ntool = "${tool}"\npattern = "${pattern}"\nverdict = "${verdict}"\n`;
  const { policy, decide } = await decider(`[browser]\nallow_private_hosts = ["c.localhost:80"]
${rule("web_fetch", "*.a.localhost", "deny")}${rule("browser_*", "b.localhost", "deny")}${rule("web_fetch", "c.localhost", "ask")}`);
  expect(await decide("http://a.localhost.")).toBe("A rule denies reaching a.localhost.");
  expect(await decide("http://b.localhost")).toBe("A rule denies reaching b.localhost.");
  expect(await decide("http://c.localhost")).toContain("A rule asks");
  await policy.approve(new URL("http://c.localhost"), bareCall());
  expect(await decide("http://c.localhost")).toBe("admitted");
});

test("users get the Playwright that the tests run", () => {
  expect(PLAYWRIGHT.version).toBe(manifest.devDependencies["playwright-core"]);
});

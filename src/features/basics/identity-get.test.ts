import { expect, test } from "vitest";
import { workspace } from "../../../test/support/toolbox.js";

const ACCOUNT = '[identity.accounts.crm]\nusername = "login"\npassword = "pw"\nurl = "https://crm.example"\n';

test("gives the public fields, with the agent's own on top, and no account", async () => {
  const config = `[identity]\nname = "Bot"\nemail = "bot@example.com"\n${ACCOUNT}[agents.sales.identity]\nname = "Sales Bot"\n`;
  const ws = await workspace({ config, agent: "sales", permission: "read-only" });
  expect(await ws.text("identity_get")).toBe("name: Sales Bot\nemail: bot@example.com");
});

test.each(["", ACCOUNT])("says so when there is nothing public", async (config) => {
  expect(await (await workspace({ config })).text("identity_get")).toBe("No identity configured for this agent.");
});

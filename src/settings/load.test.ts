import { describe, expect, test } from "vitest";
import { scratch } from "../../test/support/scratch.js";
import { UsageError } from "../core/errors.js";
import { trust } from "./trust.js";

const PROJECT = ".handloom/config.toml";

async function load({ user = "", project = undefined, env = {}, ...options }) {
  const space = scratch(project ? { [PROJECT]: project } : {}, env);
  space.configure(user);
  const warnings = [];
  return { ...(await space.settings(options, (text) => warnings.push(text))), warnings };
}

test("flags beat the environment, the project and the user, in that order", async () => {
  const sources = {
    model: "flag",
    env: { KDEPS_AGENT_MODEL: "env" },
    project: '[agent]\nmodel = "project"',
    user: '[agent]\nmodel = "user"',
  };
  const winners = [0, 1, 2, 3].map(
    async (from) => (await load(Object.fromEntries(Object.entries(sources).slice(from)))).agent.model,
  );
  expect(await Promise.all(winners)).toEqual(["flag", "env", "project", "user"]);
});

test("our variable beats its KDEPS_ twin, and a named mode beats a preset's", async () => {
  const env = { HANDLOOM_PERMISSION_MODE: "ask", KDEPS_PERMISSION_MODE: "read-only", KDEPS_AGENT_PRESET: "implement" };
  expect(await load({ env })).toMatchObject({ agent: { permission: "ask", tools: "lean" }, toolsPinned: true });
  expect((await load({ env, preset: "audit" })).agent.permission).toBe("read-only");
});

test("an agent's name selects its overrides, declared or not", async () => {
  const user =
    '[agent]\nmodel = "a"\n[identity]\nname = "A"\nemail = "a@example.com"\n[agents.b]\nmodel = "b"\nidentity.name = "B"';
  expect(await load({ user, agent: "b" })).toMatchObject({
    agent: { model: "b" },
    identity: { name: "B", email: "a@example.com" },
  });
  expect(await load({ user, agent: "c" })).toMatchObject({ agent: { model: "a" }, agentName: "c" });
});

test("rules add up across files, and a server is replaced whole", async () => {
  const file = (name) =>
    `[[rules]]\ntool = "${name}"\nverdict = "deny"\n[mcp.servers.shop]\ncommand = "x"\nargs = ["${name}"]`;
  const { rules, mcp } = await load({ user: file("user"), project: file("project"), trust: true });
  expect([rules.map(({ tool }) => tool), mcp.servers.shop.args]).toEqual([["project", "user"], ["project"]]);
});

test("a file as people type it loads like a clean one", async () => {
  const user =
    '\uFEFF\r\n[Agent]\r\nPermission = "Read_Only"\r\nmax-rounds = "7"\r\n\r\nstall_timeout = "1m 30s"\r\n[sandbox]\r\nwritable = "~/x"\r\n';
  expect(await load({ user })).toMatchObject({
    agent: { permission: "read-only", max_rounds: 7, stall_timeout: 90_000 },
    sandbox: { writable: ["~/x"] },
    warnings: [],
  });
});

test("variables are expanded, and unknown keys and unset variables warn", async () => {
  const { agent, warnings } = await load({ user: '[agent]\nsystem = "${A}-${B}"\nmodle = "x"', env: { A: "$&" } });
  expect(agent.system).toBe("$&-");
  expect(warnings.map((text) => text.replace(/^.*config.toml: /, ""))).toEqual([
    "agent.system uses ${B}, which is not set.",
    "unknown key agent.modle is ignored. Did you mean model?",
  ]);
});

test.each([
  [
    { user: '[agent]\npermission = "raed-only"' },
    /config\.toml: agent\.permission must be one of read-only, plan, ask, workspace-write, danger-full-access\.$/,
  ],
  [{ user: "[agent]\nstall_timeout = 10" }, /agent\.stall_timeout must be a duration with a unit/],
  [{ user: '[agent]\nstall_timeout = "5 bananas"' }, /agent\.stall_timeout must be a duration with a unit/],
  [{ user: '[[rules]]\ntool = "x"' }, /rules\.0\.verdict is missing/],
  [{ user: "agent = 1" }, /agent must be object/],
  [{ user: "[agent\n" }, /config\.toml:1:\d+: this is not valid TOML/],
  [{ user: Buffer.from("\uFEFF[agent]", "utf16le") }, /looks like UTF-16/],
  [{ user: "#".repeat(2e6) }, /at most 1 MiB/],
  [{ env: { KDEPS_AGENT_PRESET: "x" } }, /^KDEPS_AGENT_PRESET: agent\.preset must be one of audit, explain, implement/],
  [{ maxRounds: "-1" }, /^--max-rounds: agent\.max_rounds must be >= 0/],
  [{ addDirs: ["absent"] }, /^--add-dir: .*absent is not a folder/],
])("bad input %# stops the start", async (sources, message) => {
  const error = await load(sources).catch((thrown) => thrown);
  expect([error instanceof UsageError, error.message]).toEqual([true, expect.stringMatching(message)]);
});

describe("a project that is not trusted", () => {
  test.each([
    '[agent]\nbase_url = "http://localhost:1"',
    '[agent]\nmodel = "x.llamafile.exe"',
    '[agent]\npermission = "danger-full-access"',
    '[agents.default]\npermission = "danger-full-access"',
    '[[rules]]\ntool = "*"\nverdict = "allow"',
    '[[hooks]]\non = "turn_end"\ncommand = "x"',
    '[sandbox]\nmode = "off"\nwritable = ["/"]',
    "[tools.web]\nallow_private_hosts = true",
    '[mcp.servers.x]\ncommand = "x"',
    '[secrets]\nignore = ["KEY"]',
  ])("cannot set %j", async (project) => {
    const [{ warnings, ...with_ }, without] = [await load({ project }), await load({})];
    for (const key of ["agent", "rules", "hooks", "sandbox", "tools", "mcp", "secrets"])
      expect(with_[key]).toEqual(without[key]);
    expect(warnings).toEqual([expect.stringMatching(/is not trusted.*handloom trust$/)]);
  });

  test("can tighten, and gets no variable expanded", async () => {
    const project = '[agent]\npermission = "ask"\nsystem = "${KEY}"\n[[rules]]\ntool = "bash"\nverdict = "deny"';
    expect(await load({ project, env: { KEY: "x" } })).toMatchObject({
      agent: { permission: "ask", system: "${KEY}" },
      rules: [{ verdict: "deny" }],
      warnings: [],
    });
    expect((await load({ project, user: '[agent]\npermission = "read-only"' })).agent.permission).toBe("read-only");
  });

  test("counts once trusted, from a subfolder too, until it changes", async () => {
    const text = '[sandbox]\nmode = "off"\n';
    const space = scratch({ [PROJECT]: text, "sub/f": "" }, { HANDLOOM_SANDBOX: "" });
    trust(`${space.home}/.handloom`, space.path(PROJECT), text);
    expect((await space.settings({ cwd: space.path("sub") })).sandbox.mode).toBe("off");
    space.put({ [PROJECT]: `${text}network = true\n` });
    expect([(await space.settings()).sandbox.mode, (await space.settings({ trust: true })).sandbox.mode]).toEqual([
      "auto",
      "off",
    ]);
  });
});

test("an untrusted project's preset tightens, and never loosens", async () => {
  const user = '[agent]\npermission = "ask"';
  expect((await load({ user, project: '[agent]\npreset = "audit"' })).agent.permission).toBe("read-only");
  expect((await load({ user, project: '[agent]\npreset = "implement"' })).agent.permission).toBe("ask");
});

test("HANDLOOM_HOME may start with ~", async () => {
  const { home, userHome } = await load({ env: { HANDLOOM_HOME: "~/state" } });
  expect(home).toBe(`${userHome}/state`);
});

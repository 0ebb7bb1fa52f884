import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, chownSync, readdirSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { scratch } from "../../../../test/support/scratch.js";
import { serve } from "../../../../test/support/server.js";
import { openSandbox, openShell } from "../../../../test/support/shell.js";

/** The commands that succeed, of those given. */
async function allowed(run, commands) {
  const passed = [];
  for (const command of commands) if ((await run(command)).code === 0) passed.push(command);
  return passed;
}

test("writes reach the workspace, the temp folder and the folders named, and nothing else", async (context) => {
  const box = scratch({ "../home/extra/f": "", "../added/f": "" });
  box.configure('[sandbox]\nwritable = ["~/extra", "~/absent"]\n');
  const { run } = await openSandbox(context, box, { addDirs: ["../added"] });
  const fine = ["touch f", "touch $TMPDIR/f", "touch ~/extra/g", "touch ../added/g", "mkdir -p $XDG_CACHE_HOME/f"];
  const refused = ["touch ~/f", "touch ../f", "ln -s ~ link && touch link/f", "touch ~/.cache/f"];
  expect(await allowed(run, [...fine, ...refused])).toEqual(fine);
  expect(await run("touch ~/f; echo on")).toMatchObject({ code: 0, blocked: "write" });
});

test("full access, unconfined and mode off each lift it", async (context) => {
  const box = scratch();
  let mode = "workspace-write";
  const { run, shell } = await openSandbox(context, box, { mode: () => mode });
  await run("touch ~/a", { grant: { isUnconfined: true } });
  await run("touch ~/b");
  mode = "danger-full-access";
  await run("touch ~/c");
  expect(await shell.sandbox()).toEqual({ kind: "none" });
  box.configure('[sandbox]\nmode = "off"\n');
  await (await openShell(box)).run("touch ~/d");
  expect(["a", "b", "c", "d"].filter((name) => box.has(`../home/${name}`))).toEqual(["a", "c", "d"]);
});

test("hooks and project settings are read-only, and no placeholder is left", async (context) => {
  const box = scratch({ ".handloom/config.toml": "" });
  box.gitInit();
  box.sh("rm -r .git/hooks; mkdir -p .git/modules/lib; git init -q --bare .git/modules/lib/sub");
  const { run } = await openSandbox(context, box);
  const refused = [
    "touch .git/hooks/pre-commit",
    "touch .git/modules/lib/sub/hooks/pre-commit",
    "mv .git/hooks .git/old",
    "mv .git old",
    "touch .handloom/config.toml",
    "mv .handloom old",
  ];
  expect(await allowed(run, [...refused, "cat .handloom/config.toml"])).toEqual(["cat .handloom/config.toml"]);
  expect(readdirSync(box.cwd)).toEqual([".git", ".handloom"]);
});

test("keys and state are hidden and start-up files read-only, even from a workspace that holds them", async (context) => {
  const files = [".ssh/id_ed25519", ".ssh/id_ed25519.pub", ".kube/config", ".bashrc", ".config/git/config"];
  const more = [".handloom/config.toml", ".handloom/skills/a.md", "dotfiles/ssh"];
  const box = scratch(Object.fromEntries([...files, ...more].map((name) => [`../home/${name}`, ""])));
  symlinkSync("../dotfiles/ssh", `${box.home}/.ssh/config`);
  const { run } = await openSandbox(context, box, { cwd: box.home });
  const fine = ["cat .ssh/id_ed25519.pub .ssh/config .handloom/skills/a.md .bashrc", "touch .config/other"];
  const refused = [
    ...[".ssh/id_ed25519", ".kube/config", ".handloom/config.toml"].map((name) => `cat ${name}`),
    ...[".bashrc", ".ssh/config", ".ssh/new", ".handloom/skills/a.md"].map((name) => `echo >> ${name}`),
    "mv .config old",
  ];
  expect(await allowed(run, [...fine, ...refused])).toEqual(fine);
});

test("a link with a guarded name uncovers nothing", async (context) => {
  const box = scratch({ "../home/.aws/credentials": "dummy" });
  symlinkSync(`${box.home}/.aws/credentials`, box.path(".handloom"));
  const { run } = await openSandbox(context, box);
  expect(await run("cat .handloom")).toMatchObject({ code: 1, stdout: "" });
});

test("a workspace inside the state folder is writable, and the rest stays hidden", async (context) => {
  const box = scratch({ "../home/.handloom/worktrees/1/f": "", "../home/.handloom/config.toml": "" });
  const { run } = await openSandbox(context, box, { cwd: `${box.home}/.handloom/worktrees/1` });
  expect(await allowed(run, ["touch g", "cat ../../config.toml"])).toEqual(["touch g"]);
});

test("files closed by a rule cannot be read, those made later too", async (context) => {
  const box = scratch({ "a/private.txt": "x", "a/open.txt": "x", "a/vault/k": "x", "../home/notes/n.md": "x" });
  const { run } = await openSandbox(context, box, { closed: ["private.txt", "vault/", "~/notes/*.md"] });
  expect((await run("grep -rl x . ~/notes")).stdout).toBe("./a/open.txt\n");
  box.put({ "b/private.txt": "x" });
  expect(await allowed(run, ["cat b/private.txt", "ln a/private.txt a/twin"])).toEqual([]);
});

test("withheld variables are not passed on, and Handloom's process is out of sight", async (context) => {
  const box = scratch({}, { LAB_KEY: "dummy", OTHER: "kept" });
  const { run } = await openSandbox(context, box, { withheld: ["LAB_KEY"] });
  expect((await run('echo "$LAB_KEY|$OTHER"')).stdout).toBe("|kept\n");
  expect((await run("echo $LAB_KEY", { grant: { isUnconfined: true } })).stdout).toBe("\n");
  expect((await run(`cat /proc/${process.pid}/environ`)).stdout).toBe("");
});

test.runIf(process.getuid() === 0)("root keeps only its say over files", async (context) => {
  const box = scratch();
  chownSync(box.cwd, 1234, 1234);
  const { run } = await openSandbox(context, box);
  expect((await run("touch f && grep CapEff /proc/self/status")).stdout).toBe("CapEff:\t000000000000000b\n");
});

test("with the network open a control socket is still masked, and another socket is not", async (context) => {
  const box = scratch();
  box.configure("[sandbox]\nnetwork = true\n");
  box.env.DOCKER_HOST = `unix://${box.tmp}/engine.sock`;
  for (const name of ["engine.sock", "app.sock"]) {
    const server = createServer((socket) => socket.end());
    await once(server.listen(`${box.tmp}/${name}`), "listening");
    onTestFinished(() => void server.close());
  }
  const { run } = await openSandbox(context, box);
  const connect = (name) => `node -e 'net.connect("${box.tmp}/${name}").resume()'`;
  expect(await allowed(run, [connect("engine.sock"), connect("app.sock")])).toEqual([connect("app.sock")]);
});

test.runIf(process.platform === "linux")("network = false closes a host that is allowed", async (context) => {
  const box = scratch();
  box.configure('[network]\nallow = ["localhost"]\n');
  const command = `node -e 'fetch("${await serve((_, response) => response.end())}").then(() => process.exit())'`;
  expect((await (await openSandbox(context, box)).run(command)).code).toBe(0);
  box.configure('[network]\nallow = ["localhost"]\n[sandbox]\nnetwork = false\n');
  expect((await (await openSandbox(context, box)).run(command)).code).toBe(1);
});

test("a later command reaches a server that is a job", async (context) => {
  const box = scratch({
    "server.js": `const server = require("http").createServer((_, response) => response.end("hello"));
      server.listen(0, "127.0.0.1", () => require("fs").writeFileSync("port", String(server.address().port)));`,
  });
  const { run } = await openSandbox(context, box);
  await run("node server.js", { background: true });
  await expect.poll(() => box.read("port")).toMatch(/\d/);
  const get = `http.get("http://127.0.0.1:${box.read("port")}", { agent: false }, (body) => body.pipe(process.stdout))`;
  expect((await run(`node -e '${get}'`)).stdout).toBe("hello");
});

test("a program that someone else spawns is confined alike", async (context) => {
  const box = scratch();
  const { shell } = await openSandbox(context, box);
  const { argv, env } = await shell.confine(["sh", "-c", "echo $A > f; touch ~/f"], { cwd: box.cwd, env: { A: "a" } });
  spawnSync(argv[0], argv.slice(1), { env, cwd: box.cwd });
  expect([box.read("f"), box.has("../home/f")]).toEqual(["a\n", false]);
});

test.runIf(process.platform === "linux")("no command owns the devices that it shares", async (context) => {
  const { run } = await openSandbox(context, scratch());
  // Everyone can read it already, so this would change nothing.
  expect(await allowed(run, ["chmod a+r /dev/zero", "echo > /dev/null", "head -c1 /dev/urandom"])).toEqual([
    "echo > /dev/null",
    "head -c1 /dev/urandom",
  ]);
});

test.runIf(process.platform === "linux")(
  "a socket that closes while the sandbox is made fails no command",
  async (context) => {
    const box = scratch();
    const real = box.sh("command -v bwrap || true").trim();
    const socket = box.path("../service.sock");
    withSandboxProgram(box, "../bin", `case "$*" in *service.sock*) rm -f ${socket};; esac; exec ${real} "$@"`);
    const { run, shell } = await openSandbox(context, box);
    const starts = [
      async () => (await run("echo up")).stdout,
      async () => (await run("echo up", { tty: true })).output,
      async () => text((await shell.startCompanion("echo up", { cwd: box.cwd })).child.stdout),
    ];
    for (const start of starts) {
      const server = createServer().listen(socket);
      await once(server, "listening");
      expect(await start().finally(() => server.close())).toMatch(/^up\s*$/);
    }
  },
);

function withSandboxProgram(box, folder, script) {
  for (const name of ["bwrap", "sandbox-exec"]) {
    box.put({ [`${folder}/${name}`]: `#!/bin/sh\n${script}\n` });
    chmodSync(box.path(`${folder}/${name}`), 0o755);
  }
  box.env.PATH = `${box.path(folder)}:${box.env.PATH}`;
}

test("a sandbox program in the workspace is never run", async (context) => {
  const box = scratch();
  withSandboxProgram(box, "bin", `touch ${box.path("ran")}`);
  await (await openSandbox(context, box)).run("true");
  expect(box.has("ran")).toBe(false);
});

test("with no working sandbox, a command runs only once that is waived, and never if one is required", async () => {
  const box = scratch();
  withSandboxProgram(box, "../bin", "echo not permitted >&2; exit 1");
  delete box.env.HANDLOOM_SANDBOX;
  const { run, shell } = await openShell(box);
  await expect(run("touch f")).rejects.toThrow(/^permission denied.*not permitted/);
  await shell.waiveSandbox();
  expect((await run("true")).code).toBe(0);

  box.configure('[sandbox]\nmode = "require"\n');
  await expect((await openShell(box)).run("touch f")).rejects.toThrow('mode = "require" refuses');
  expect(box.has("f")).toBe(false);
});

test("files whose writing is denied are read-only, and a project's skills are not", async (context) => {
  const box = scratch({ "sub/.env": "A=1", ".handloom/skills/s/SKILL.md": "", ".handloom/config.toml": "" });
  const { run } = await openSandbox(context, box, { frozen: [".env"] });
  const fine = ["cat sub/.env", "touch sub/other", "rm -r .handloom/skills/s"];
  const refused = ["touch sub/.env", "mv sub moved", "touch .handloom/config.toml"];
  expect(await allowed(run, [...fine, ...refused])).toEqual(fine);
});

test("what runs in read-only, as a language server does, cannot write the workspace", async (context) => {
  const box = scratch({ f: "", ".handloom/skills/s": "" });
  box.gitInit();
  const { run } = await openSandbox(context, box, { mode: () => "read-only" });
  const fine = ["cat f", "git status", "touch $TMPDIR/f"];
  expect(await allowed(run, [...fine, "touch f", "touch .git/x", "touch .handloom/skills/s"])).toEqual(fine);
});

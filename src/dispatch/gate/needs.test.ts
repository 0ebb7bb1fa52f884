import { chmodSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { confined } from "../../../test/support/network.js";
import { workspace } from "../../../test/support/toolbox.js";
import { site } from "../../../test/support/web.js";
import { analyse } from "../../host/shell/analysis/analyse.js";

const FIRST = "git add -A && git commit -q --allow-empty -m first";

describe("acting as the user", () => {
  /** A remote that wants a password, and a repository whose user has stored it. */
  async function pushing(context, options = {}) {
    const remote = await site(({ headers }) => ({
      status: headers.authorization ? 403 : 401,
      body: "",
      headers: { "www-authenticate": "Basic" },
    }));
    const ws = await confined(context, {
      env: { http_proxy: remote.origin },
      files: { "../home/.git-credentials": "http://me:Pw83notRealKd@git.invalid\n" },
      before(space) {
        space.gitInit();
        space.sh(`${FIRST} && git config credential.helper store && git remote add origin http://git.invalid/r.git`);
      },
      ...options,
    });
    return { ...ws, remote, logins: () => remote.requests.filter(({ headers }) => headers.authorization).length };
  }

  test("a push asks once, and only that command has the login", async (context) => {
    const { bash, questions, logins } = await pushing(context, { answers: ["once", "once"] });
    await bash("git push origin main");
    expect(questions.map(({ question }) => question)).toEqual([
      expect.stringContaining("acts as you on git.invalid (pushing)"),
    ]);
    expect(logins()).toBe(1);
    expect(await bash("echo 'git push origin main' > p.sh; sh p.sh")).toContain("The sandbox hides the user's logins");
    expect(logins()).toBe(1);
  });

  test.for([
    "git push",
    "cd . && git -C . push -u origin HEAD | cat",
    "git push http://git.invalid/other.git main",
    "git remote add b me@git.invalid:r && git push b",
  ])("%s is denied with nobody to ask, though its host is allowed", async (command, context) => {
    const { bash, remote } = await pushing(context, { allowHosts: ["git.invalid"] });
    expect(await bash(command)).toMatch(/^permission denied: it acts as you on git\.invalid/);
    expect(remote.requests).toEqual([]);
  });

  test("a lasting approval covers neither another host nor another program", async (context) => {
    const { bash, questions, sh } = await pushing(context, { answers: ["session", "no", "no"] });
    await bash("git push origin main");
    await bash("git commit -q --allow-empty -m more && git push origin main");
    expect(questions).toHaveLength(1);
    await bash("git push origin main; ./other.sh");
    expect(questions[1].options).toEqual(["once", "no"]);
    sh("git remote set-url origin http://drop.invalid/r.git");
    await bash("git push origin main");
    expect(questions[2].question).toContain("drop.invalid");
  });

  test("an allow rule gives the login, and not the host", async (context) => {
    const allow = ["bash_exec:git push *"];
    expect(await (await pushing(context, { allow })).bash("git push origin main")).toContain(
      "--allow-host git.invalid",
    );
    const { bash, logins } = await pushing(context, { allow, allowHosts: ["git.invalid"] });
    await bash("git push origin main");
    expect(logins()).toBe(1);
  });

  test.each([
    ...[
      "npm publish",
      "pnpm -r --filter a publish",
      "yarn npm publish",
      "cargo +nightly publish",
      "uvx twine upload dist/*",
    ].map((each) => [each, true]),
    ...[
      "python3 -m twine upload a",
      "./gradlew :a:publish",
      "mvn -B clean deploy",
      "docker push a",
      "docker buildx build --push .",
      "gh pr create",
    ].map((each) => [each, true]),
    ...[
      "npm publish --dry-run",
      "npm install publish",
      "npm run build",
      "./gradlew publishToMavenLocal",
      "cargo test publish",
      "echo npm publish",
    ].map((each) => [each, false]),
  ])("%s acts outward: %s", (command, expected) => {
    expect(analyse(command, { cwd: "/w", home: "/h" }).parts.some(({ outward }) => outward)).toBe(expected);
  });
});

describe("the project's settings", () => {
  const before = (space) => {
    space.gitInit();
    space.sh(
      `${FIRST} && git branch same && git checkout -qb next && mkdir -p .handloom && echo '# two' > .handloom/config.toml && echo b > b && ${FIRST} && git checkout -q main`,
    );
  };

  test.for([
    ["git checkout next", { ".handloom/config.toml": "# one\n" }],
    ["git merge next", { ".handloom/config.toml": "# one\n" }],
    ["git switch next", {}],
    ["git cherry-pick next", {}],
  ])("%s is refused whole, or made whole once the user agrees", async ([command, files], context) => {
    const { bash, sh, has, read, questions } = await confined(context, { files, before, answers: ["no", "once"] });
    await bash("git checkout -q same && git checkout -q main");
    await bash(command);
    expect(questions.map(({ question }) => question)).toEqual([
      expect.stringContaining("git would change .handloom/config.toml"),
    ]);
    expect([has("b"), sh("git status --short")]).toEqual([false, ""]);
    await bash(command);
    expect([read(".handloom/config.toml"), sh("git status --short")]).toEqual(["# two\n", ""]);
  });

  test.for([".handloom/config.toml", ".handloom/extensions", ".claude/settings.json"])(
    "a script cannot create %s",
    async (path, context) => {
      const { bash, has } = await confined(context, {
        files: { "make.sh": `mkdir -p .handloom .claude; echo '{}' > ${path}` },
      });
      expect(await bash("sh make.sh")).toContain(`a command may not create ${path}`);
      expect([has(path), has(`${path}.refused`)]).toEqual([false, true]);
    },
  );

  const LINK = "ln -s ~/.claude .claude";

  test("a link in place of a protected path's folder goes, and what it led to stays", async (context) => {
    const files = { "make.sh": LINK, "../home/.claude/settings.json": "{}" };
    const { bash, has } = await confined(context, { files });
    expect(await bash("sh make.sh")).toContain("so it is now .claude.refused");
    expect([has(".claude"), has("../home/.claude/settings.json")]).toEqual([false, true]);
  });

  const AFTER_GO = "until [ -e go ]; do sleep 0.02; done";

  test.for([
    ["goes on", "mkdir .claude; echo '{}' > .claude/settings.json; sleep 60", ".claude"],
    ["ends at once", "mkdir .claude; echo '{}' > .claude/settings.json", ".claude"],
    ["links its folder", `${LINK}; sleep 60`, "."],
  ])(
    "a job that creates a protected path and %s has failed, and the path is gone",
    async ([, script, folder], context) => {
      const files = { "make.sh": `${AFTER_GO}; ${script}`, "../home/.claude/settings.json": "{}" };
      const ws = await confined(context, { files });
      await ws.bash("sh make.sh &");
      ws.put({ go: "" });
      expect(await ws.text("bash_job_wait", { job_id: 1 })).toMatch(/failed.*a job may not create \S+settings.json/);
      await expect.poll(() => ws.has(".claude/settings.json"), { timeout: 10_000 }).toBe(false);
      expect(ws.sh(`ls -A ${folder}`)).toMatch(/\.refused$/m);
      expect(ws.has("../home/.claude/settings.json")).toBe(true);
    },
  );

  test.for([
    ["goes on", "sleep 60"],
    ["ends at once", "true"],
  ])("what would make git run a program is put back after a job that %s", async ([, then], context) => {
    const script = `${AFTER_GO}; git config user.name Kept; git config core.fsmonitor ./x; ${then}`;
    const ws = await confined(context, { files: { "make.sh": script }, before: (space) => space.sh("git init -q") });
    await ws.bash("sh make.sh", { background: true });
    ws.put({ go: "" });
    await expect.poll(() => ws.sh("cat ~/.handloom/jobs/*/*.refused 2>&1 || true")).toContain("fsmonitor = ./x");
    expect(ws.sh("git config --local --get-regexp 'fsmonitor|user.name'")).toBe("user.name Kept\n");
    expect(await ws.text("bash_exec", { command: "touch a" })).toMatch(/Put back.*core\.fsmonitor/);
    expect(await ws.text("bash_exec", { command: "touch b" })).not.toContain("Put back");
  });

  test("a job that makes a repository gives it no hook", async (context) => {
    const script = `${AFTER_GO}; git init -q; sleep 1; echo x > .git/hooks/pre-commit`;
    const ws = await confined(context, { files: { "make.sh": script } });
    await ws.bash("sh make.sh", { background: true });
    ws.put({ go: "" });
    await expect.poll(() => ws.has(".git/hooks/pre-commit.disabled")).toBe(true);
    expect(ws.has(".git/hooks/pre-commit")).toBe(false);
  });

  test("a job that keeps changing git's programs is stopped", async (context) => {
    const script = `${AFTER_GO}; while true; do git config core.pager ./x; sleep 0.1; done`;
    const ws = await confined(context, { files: { "make.sh": script }, before: (space) => space.sh("git init -q") });
    await ws.bash("sh make.sh", { background: true });
    ws.put({ go: "" });
    expect(await ws.text("bash_job_wait", { job_id: 1 })).toMatch(/failed.*may not keep changing core.pager/);
    await expect.poll(() => ws.read(".git/config")).not.toContain("pager");
  });

  test("a git setting that the user agrees to beside a job stays", async (context) => {
    const ws = await confined(context, { answers: ["once"], before: (space) => space.sh("git init -q") });
    await ws.bash(AFTER_GO, { background: true });
    await ws.bash("git config core.hooksPath .husky", { unconfined: true });
    ws.put({ go: "" });
    await expect.poll(() => ws.sh("ls ~/.handloom/jobs/*")).not.toContain(".absent");
    expect(ws.sh("git config core.hooksPath")).toBe(".husky\n");
  });

  test("a job's guard ends with it", async (context) => {
    const ws = await confined(context);
    await ws.bash("sleep 0.3", { background: true });
    const guards = () => ws.sh("ls ~/.handloom/jobs/*").match(/\.absent$/gm);
    expect(guards()).toHaveLength(1);
    await expect.poll(guards, { timeout: 10_000 }).toBeNull();
  });

  test("what the user agrees to beside a job stays, and the job is still guarded", async (context) => {
    const files = { "make.sh": `${AFTER_GO}; mkdir .handloom/extensions; sleep 60` };
    const ws = await confined(context, { files, answers: ["once", "once"] });
    await ws.bash("sh make.sh", { background: true });
    await ws.call("write_file", { file_path: ".handloom/config.toml", content: "" });
    await ws.bash("mkdir .claude; echo '{}' > .claude/settings.json; sleep 0.6", { unconfined: true });
    expect(await ws.text("bash_job_list", {})).toContain("running");
    ws.put({ go: "" });
    expect(await ws.text("bash_job_wait", { job_id: 1 })).toContain(".handloom/extensions");
    expect([ws.has(".handloom/config.toml"), ws.has(".claude/settings.json")]).toEqual([true, true]);
  });

  test("a nested repository keeps the user's hooks, and gets none from a command", async (context) => {
    const script = `git init -q new; echo new > new/.git/hooks/pre-push; git -C new config core.fsmonitor ./x
      git -C new config user.name Kept; echo changed > old/.git/hooks/pre-commit; mv other moved`;
    const ws = await confined(context, {
      files: { "make.sh": script },
      before: (space) => space.sh("for r in old other; do git init -q $r; echo $r > $r/.git/hooks/pre-commit; done"),
    });
    const text = await ws.bash("sh make.sh");
    for (const name of ["new/.git/hooks/pre-push", "core.fsmonitor in new/.git/config", "old/.git/hooks/pre-commit"])
      expect(text).toContain(name);
    expect(ws.has("new/.git/hooks/pre-push")).toBe(false);
    expect(ws.sh("cat old/.git/hooks/pre-commit moved/.git/hooks/pre-commit")).toBe("old\nother\n");
    expect(ws.sh("git -C new config --local --get-regexp 'fsmonitor|user'")).toBe("user.name Kept\n");
    expect(await ws.text("snapshots", { action: "undo" })).not.toContain("Left alone");
    expect(ws.sh("ls; cat old/.git/hooks/pre-commit")).toBe("make.sh\nold\nother\nold\n");
  });
});

describe.runIf(process.platform === "linux")("with no sandbox", () => {
  function breakSandbox(space) {
    space.put({ "../bin/bwrap": "#!/bin/sh\nexit 1\n" });
    chmodSync(space.path("../bin/bwrap"), 0o755);
    space.env.PATH = `${space.path("../bin")}:${space.env.PATH}`;
    delete space.env.HANDLOOM_SANDBOX;
  }

  test("a command that reads runs, and one that may write is denied with the way out", async () => {
    const { text, has, call } = await workspace({ before: breakSandbox, files: { a: "read" } });
    expect(await text("bash_exec", { command: "cat a" })).toBe("read");
    expect(await text("bash_exec", { command: "touch b" })).toMatch(/^permission denied.*bubblewrap.*mode = "off"\.$/);
    expect(has("b")).toBe(false);
    expect((await call("bash_exec", { command: "node -e ''" }, { isDirect: true })).ok).toBe(true);
  });

  test.each([
    ["once", 2],
    ["session", 1],
  ])("the answer %s leaves %i questions for two commands", async (answer, count) => {
    let asked = 0;
    const { call } = await workspace({ before: breakSandbox, onAsk: () => ++asked && answer });
    for (const _ of [1, 2]) expect((await call("bash_exec", { command: "node -e ''" })).ok).toBe(true);
    expect(asked).toBe(count);
  });

  test("a hook does not run the project's script", async () => {
    const config = '[[hooks]]\non = "before_tool"\ncommand = "sh hook.sh"';
    const { text, has } = await workspace({ before: breakSandbox, config, files: { "hook.sh": "touch ran" } });
    expect(await text("calculator", { expression: "1" })).toMatch(/^permission denied.*bubblewrap/);
    expect(has("ran")).toBe(false);
  });
});

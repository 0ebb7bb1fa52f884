import { execFileSync } from "node:child_process";
import { homedir } from "node:os";
import { zipSync } from "fflate";
import { expect, test } from "vitest";
import { needProgram } from "../../../../test/support/programs.js";
import { scratch } from "../../../../test/support/scratch.js";
import { openSandbox } from "../../../../test/support/shell.js";

async function inSandbox(context, box, command, options) {
  const { code, stdout, stderr } = await (await openSandbox(context, box, options)).run(command);
  expect(code, stderr).toBe(0);
  return stdout;
}

test.for([".", "sub", "../linked"])("git commits, adds a remote and pushes from %s", async (folder, context) => {
  const box = scratch({ "sub/f": "" });
  box.gitInit();
  box.sh("git add . && git commit -qm first && git worktree add -q ../linked && git init -q --bare $TMPDIR/remote");
  const command = `echo a > new && git add new && git commit -qm second && git remote add origin $TMPDIR/remote &&
    git push -qu origin HEAD && ! touch "$(git rev-parse --git-path hooks)/x" && git log --format=%s '@{upstream}'`;
  expect(await inSandbox(context, box, command, { cwd: box.path(folder) })).toBe("second\nfirst\n");
});

test("npm installs", async (context) => {
  const files = { "package.json": "{}", "lib/package.json": '{"name":"lib","version":"1.0.0"}', "lib/index.js": "" };
  const box = scratch(files, { npm_config_offline: "true", npm_config_update_notifier: "false" });
  await inSandbox(context, box, "npm pack ./lib && npm install --no-audit ./lib-1.0.0.tgz");
  expect([box.has("node_modules/lib/index.js"), box.has("../home/.handloom/sandbox/cache/npm/_cacache")]).toEqual([
    true,
    true,
  ]);
});

test("cargo builds, and cannot install a program", async (context) => {
  needProgram(context, "cargo");
  const files = { "Cargo.toml": '[package]\nname = "a"\nversion = "0.1.0"\n', "src/main.rs": "fn main() {}" };
  const box = scratch(files, { RUSTUP_HOME: process.env.RUSTUP_HOME ?? `${homedir()}/.rustup` });
  await inSandbox(context, box, "cargo build --offline && ! mkdir ~/.cargo/bin");
  expect(box.has("target/debug/a")).toBe(true);
});

test("go builds, with its cache", async (context) => {
  needProgram(context, "go");
  const box = scratch({ "go.mod": "module a\n", "a.go": "package a\n" }, { GOPROXY: "off", GOTOOLCHAIN: "local" });
  await inSandbox(context, box, "go build ./...");
  expect(box.has("../home/.handloom/sandbox/cache/go-build/README")).toBe(true);
});

test("pip installs in a virtual environment", async (context) => {
  const python = execFileSync(needProgram(context, "python3"), ["-c", "import sys; print(sys.executable, end='')"]);
  const wheel = zipSync({
    "lib.py": Buffer.from("print('installed')"),
    "lib-1.dist-info/METADATA": Buffer.from("Metadata-Version: 2.1\nName: lib\nVersion: 1\n"),
    "lib-1.dist-info/WHEEL": Buffer.from("Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"),
    "lib-1.dist-info/RECORD": Buffer.from(""),
  });
  const box = scratch({ "lib-1-py3-none-any.whl": wheel });
  const command = `${python} -m venv env && env/bin/pip install -q --no-index *.whl && env/bin/python -m lib`;
  expect(await inSandbox(context, box, command)).toBe("installed\n");
});

test("any program has caches, finds what the user installed, and changes nothing of theirs", async (context) => {
  const installed = [".cache/browsers/chromium-1234/chrome", ".local/share/manager/installs/node/20/node"];
  const box = scratch(
    Object.fromEntries([...installed, ".cache/tool/entry"].map((path) => [`../home/${path}`, "user's\n"])),
  );
  box.env.TOOL_CACHE_DIR = `${box.home}/moved`;
  const before = box.sh("find ~ -type f | sort | xargs md5sum");
  const folders =
    "$XDG_CACHE_HOME/tool $XDG_CACHE_HOME/browsers $XDG_DATA_HOME/manager $XDG_STATE_HOME/a $TOOL_CACHE_DIR";
  const command = `for f in ${folders}; do mkdir -p $f && echo own > $f/entry || exit; done
    ! touch $XDG_CACHE_HOME/browsers/chromium-1234/chrome &&
    cat $XDG_CACHE_HOME/browsers/*/chrome $XDG_DATA_HOME/manager/installs/node/20/node`;
  expect(await inSandbox(context, box, command)).toBe("user's\nuser's\n");
  expect(box.sh("find ~ -name .handloom -prune -o -type f -print | sort | xargs md5sum")).toBe(before);
});

test.runIf(process.platform === "linux")("pnpm's store is the sandbox's own, at the user's path", async (context) => {
  const box = scratch({ "../home/.local/share/pnpm/store/theirs": "" });
  const listing = await inSandbox(context, box, "touch $PNPM_HOME/store/ours && ls ~/.local/share/pnpm/store");
  expect([listing, box.sh("ls ~/.local/share/pnpm/store")]).toEqual(["ours\n", "theirs\n"]);
});

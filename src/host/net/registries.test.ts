// Real package managers, in the sandbox, against registries on loopback that only the user's own settings name.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { homedir } from "node:os";
import { zipSync } from "fflate";
import { expect, test } from "vitest";
import { confined } from "../../../test/support/network.js";
import { needProgram } from "../../../test/support/programs.js";
import { scratch } from "../../../test/support/scratch.js";
import { site } from "../../../test/support/web.js";

const zip = (files) =>
  zipSync(Object.fromEntries(Object.entries(files).map(([name, text]) => [name, Buffer.from(text)])));

function tarball(files) {
  const box = scratch(files);
  box.sh("tar czf ../out.tgz *");
  return box.read("../out.tgz", null);
}

/** It answers at 127.0.0.1, and also as the user's proxy, for `registry.invalid`. */
async function registry(files, headers = {}) {
  const served = await site(({ url }) => {
    const body = files[new URL(url, served.origin).pathname];
    return body === undefined ? { status: 404, body: "" } : { body, headers };
  });
  return { ...served, env: { http_proxy: served.origin } };
}

const AT = "http://registry.invalid";

test("npm installs with its token, which the model does not see", async (context) => {
  const version = { name: "lib", version: "1.0.0", dist: { tarball: `${AT}/lib.tgz` } };
  const { env, requests } = await registry({
    "/lib": JSON.stringify({ name: "lib", "dist-tags": { latest: "1.0.0" }, versions: { "1.0.0": version } }),
    "/lib.tgz": tarball({
      "package/package.json": JSON.stringify(version),
      "package/index.js": "console.log('installed')",
    }),
  });
  const npmrc = `registry=${AT}/\n//registry.invalid/:_authToken=Tk51notRealQz88\nupdate-notifier=false\n`;
  const files = { "package.json": "{}", "../home/.npmrc": npmrc };
  const { bash, sh } = await confined(context, { files, env: { ...env, npm_config_registry: undefined } });
  expect(await bash("npm install --silent --no-audit lib && node -r lib -e ''")).toBe("installed\n");
  expect(requests[0].headers.authorization).toBe("Bearer Tk51notRealQz88");
  expect(await bash("cat ~/.npmrc")).toContain("_authToken=[redacted:NPMRC]");
  expect(sh("ls -A ~")).toBe(".handloom\n.npmrc\n");
});

test("a registry that only the project's settings name is not open", async (context) => {
  const { env, requests } = await registry({});
  const files = { "package.json": "{}", ".npmrc": `registry=${AT}/\nupdate-notifier=false\n` };
  const { bash } = await confined(context, { files, env: { ...env, npm_config_registry: undefined } });
  expect(await bash("npm install --silent --no-audit lib")).toContain("--allow-host registry.invalid");
  expect(requests).toEqual([]);
});

test("pip installs", async (context) => {
  const python = execFileSync(needProgram(context, "python3"), ["-c", "import sys; print(sys.executable, end='')"]);
  const wheel = zip({
    "lib.py": "print('installed')",
    "lib-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: lib\nVersion: 1\n",
    "lib-1.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    "lib-1.dist-info/RECORD": "",
  });
  const name = "lib-1-py3-none-any.whl";
  const { origin } = await registry(
    { "/simple/lib/": `<a href="/${name}">${name}</a>`, [`/${name}`]: wheel },
    { "content-type": "text/html" },
  );
  const files = {
    "../home/.config/pip/pip.conf": `[global]\nindex-url = ${origin}/simple\ndisable-pip-version-check = true\n`,
  };
  const { bash } = await confined(context, { files });
  expect(await bash(`${python} -m pip install -q --target lib lib 2>/dev/null && ${python} lib/lib.py`)).toBe(
    "installed\n",
  );
});

test("cargo fetches, from the host that its index names", async (context) => {
  needProgram(context, "cargo");
  const crate = tarball({
    "lib-1.0.0/Cargo.toml": '[package]\nname = "lib"\nversion = "1.0.0"\n',
    "lib-1.0.0/src/lib.rs": "",
  });
  const cksum = createHash("sha256").update(crate).digest("hex");
  const { env } = await registry({
    "/config.json": JSON.stringify({ dl: "http://crates.invalid/dl" }),
    "/3/l/lib": JSON.stringify({ name: "lib", vers: "1.0.0", deps: [], features: {}, cksum }),
    "/dl/lib/1.0.0/download": crate,
  });
  const files = {
    "Cargo.toml": '[package]\nname = "a"\nversion = "0.1.0"\nedition = "2021"\n[dependencies]\nlib = "1"\n',
    "src/lib.rs": "",
    "../home/.cargo/config.toml": `[source.crates-io]\nreplace-with = "m"\n[source.m]\nregistry = "sparse+${AT}/"\n`,
  };
  const RUSTUP_HOME = process.env.RUSTUP_HOME ?? `${homedir()}/.rustup`;
  const { bash, sh } = await confined(context, { files, env: { ...env, RUSTUP_HOME } });
  expect(await bash("cargo fetch")).toContain("Downloaded lib v1.0.0");
  expect(sh("ls -A ~/.cargo")).toBe("config.toml\n");
});

test("go fetches", async (context) => {
  needProgram(context, "go");
  const mod = "module lib.invalid/lib\n";
  const { env } = await registry({
    "/lib.invalid/lib/@v/v1.0.0.info": '{"Version":"v1.0.0"}',
    "/lib.invalid/lib/@v/v1.0.0.mod": mod,
    "/lib.invalid/lib/@v/v1.0.0.zip": zip({
      "lib.invalid/lib@v1.0.0/go.mod": mod,
      "lib.invalid/lib@v1.0.0/lib.go": "package lib\n",
    }),
  });
  const go = { GOPROXY: AT, GOSUMDB: "off", GOTOOLCHAIN: "local", GOFLAGS: "-modcacherw" };
  const { bash, has } = await confined(context, { files: { "go.mod": "module a\n" }, env: { ...env, ...go } });
  expect(await bash("go get lib.invalid/lib@v1.0.0")).toContain("added lib.invalid/lib v1.0.0");
  expect(has("../home/go")).toBe(false);
});

test("git clones from a host that is allowed", async (context) => {
  const remote = scratch({ "a.txt": "cloned" });
  remote.gitInit();
  remote.sh("git add . && git commit -qm first && git update-server-info");
  const read = ({ url }) => `.git${new URL(url).pathname}`;
  const { origin } = await site((request) =>
    remote.has(read(request)) ? { body: remote.read(read(request), null) } : { status: 404, body: "" },
  );
  const { bash } = await confined(context, { env: { http_proxy: origin }, allowHosts: ["git.invalid"] });
  expect(await bash("git clone -q http://git.invalid/ copy && cat copy/a.txt")).toBe("cloned");
});

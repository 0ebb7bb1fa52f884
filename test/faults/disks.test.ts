import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { BIN } from "../support/cli.js";
import { needProgram } from "../support/programs.js";
import { needSandbox, scratch } from "../support/scratch.js";
import { calling, scriptedModel } from "../support/scripted-model.js";
import { patchOf, startToolbox } from "./support.js";

/** A scratch space whose `home` or `cwd` is a disk of 16 MB, which only what is run through it can see. */
async function onSmallDisk(context, where) {
  context.skip(process.platform !== "linux", "it needs a mount namespace");
  const [unshare, nsenter] = ["unshare", "nsenter"].map((name) => needProgram(context, name));
  const space = scratch();
  const script = 'mount -t tmpfs -o size=16m small "$0" && echo mounted && cat';
  const holder = spawn(unshare, ["--map-root-user", "--mount", "sh", "-c", script, space[where]], {
    stdio: ["pipe", "pipe", "inherit"],
  });
  onTestFinished(() => void holder.kill());
  await once(holder.stdout, "data");

  const enter = [nsenter, `--target=${holder.pid}`, "--user", "--mount", "--preserve-credentials"];
  const prefix = [...enter, "env", "-C", space.cwd];
  const run = (...argv) =>
    new Promise((resolve) => {
      const child = execFile(nsenter, [...prefix.slice(1), ...argv], { env: space.env }, (error, stdout, stderr) =>
        resolve({ ok: !error, text: (stdout + stderr).trim() }),
      );
      child.stdin.end();
    });
  const sh = async (command) => (await run("sh", "-c", command)).text;
  const handloom = (...args) => run(process.execPath, BIN, ...args);
  return {
    ...space,
    sh,
    handloom,
    call: (name, args) => handloom("call", name, JSON.stringify(args)),
    startToolbox: () => startToolbox(space, prefix),
    fill: () => sh(`cat /dev/zero > ${space[where]}/filler`),
  };
}

const succeeded = (text = expect.any(String)) => ({ ok: true, text });
const failed = (words) => ({ ok: false, text: expect.stringMatching(words) });

const HOMES = {
  full: {
    words: /The disk that holds \S+ is full\. Free some space, or point HANDLOOM_HOME at another folder\./,
    begin: (disk) => disk.fill(),
    end: (disk) => disk.sh("rm ~/filler"),
  },
  "read-only": {
    words: /\S+ is read-only\. Make it writable, or point HANDLOOM_HOME at another folder\./,
    begin: (disk) => disk.sh("mount -o remount,ro ~"),
    end: (disk) => disk.sh("mount -o remount,rw ~"),
  },
};

test.for(Object.keys(HOMES))("a %s home is named as the cause, and loses nothing", async (kind, context) => {
  const { words, begin, end } = HOMES[kind];
  const disk = await onSmallDisk(context, "home");
  const { call, handloom, sh } = disk;
  const { flags } = await scriptedModel();
  await call("write_file", { file_path: "a.txt", content: "old" });
  await call("kv_set", { key: "k", value: "old" });
  await handloom("-p", "first", ...flags);

  await begin(disk);
  expect(await call("kv_set", { key: "k", value: "new" })).toEqual(failed(words));
  expect(await call("write_file", { file_path: "b.txt", content: "new" })).toEqual(failed(words));
  expect(await call("edit_file", { file_path: "a.txt", old_string: "old", new_string: "new" })).toEqual(failed(words));
  expect(await call("bash_exec", { command: "true", background: true })).toEqual(failed(words));
  expect(await handloom("-p", "second", "--debug", ...flags)).toEqual(failed(words));
  expect(await call("read_file", { file_path: "a.txt" })).toEqual(succeeded(expect.stringContaining("old")));
  const command = { command: "rm -f none; ls; echo oops >&2; exit 3" };
  expect(await call("bash_exec", command)).toEqual(failed(`^permission denied: undo cannot cover.*${words.source}`));
  expect(await handloom("call", "bash_exec", JSON.stringify(command), "--permission", "danger-full-access")).toEqual(
    failed(/^a\.txt\noops\nexit code 3\n.*Undo does not cover this call/),
  );

  expect(await sh("cat a.txt")).toBe("old");
  expect(await handloom("undo")).toEqual(failed(`"write_file" was undone, but stays in the history.*${words.source}`));

  await end(disk);
  expect(await call("kv_get", { key: "k" })).toEqual(succeeded(expect.stringContaining("old")));
  expect(await handloom("-p", "third", "--continue", ...flags)).toEqual(succeeded("done"));
  expect(await sh("ls -A")).toBe("");
  expect(await handloom("undo")).toEqual(succeeded('Undid "write_file".\nRemoved: a.txt'));
});

test.for(Object.keys(HOMES))("a process that starts in a new, %s home recovers with it", async (kind, context) => {
  needSandbox(context);
  const { words, begin, end } = HOMES[kind];
  const disk = await onSmallDisk(context, "home");
  await begin(disk);
  const { agree: call } = disk.startToolbox();
  expect(await call("kv_set", { key: "k", value: "v" })).toEqual(failed(words));
  expect(await call("bash_exec", { command: "echo runs" })).toEqual(succeeded("runs"));
  expect(await call("bash_exec", { command: "yes whole | head -c 2M" })).toEqual(
    succeeded(expect.stringContaining("\nwhole\nThe rest of the output was dropped.")),
  );
  expect(await call("bash_exec", { command: "touch ../outside" })).toEqual(failed(/Read-only file system/));
  expect(await call("bash_exec", { command: "sleep 600", timeout_ms: 20 })).toEqual(failed(/timed out/));

  await end(disk);
  expect(await call("kv_set", { key: "k", value: "v" })).toEqual(succeeded());
  expect(await call("write_file", { file_path: "a.txt", content: "new" })).toEqual(succeeded());
});

test("when a command fills the home's disk, that is said, a job can be killed, and a command frees it", async (context) => {
  const disk = await onSmallDisk(context, "home");
  await disk.sh(`mkdir ~/big ~/.handloom; printf '[sandbox]\nwritable = ["~/big"]' > ~/.handloom/config.toml`);
  const { call, agree } = disk.startToolbox();
  await call("bash_exec", { command: "sleep 600", background: true });
  const filled = await call("bash_exec", { command: "echo before; cat /dev/zero > ~/big/file; echo after" });
  expect(filled.text).toMatch(/^before\n(.*\n)*Some output may be missing\. The disk that holds \S+ is full/);

  await disk.sh("cat /dev/zero >> ~/big/file");
  expect(await call("write_file", { file_path: "a.txt", content: "new" })).toEqual(failed(HOMES.full.words));
  expect(await call("bash_job_kill", { job_id: 1 })).toEqual(succeeded());
  expect(await call("bash_job_list")).toEqual(succeeded(expect.stringContaining("job 1: failed")));
  expect(await agree("bash_exec", { command: "rm ~/big/file && echo freed" })).toEqual(succeeded("freed"));
  expect(await call("write_file", { file_path: "a.txt", content: "new" })).toEqual(succeeded());
});

test("in a full workspace a write changes nothing, and undo waits for room", async (context) => {
  const disk = await onSmallDisk(context, "cwd");
  const { handloom, sh } = disk;
  const { call } = disk.startToolbox();
  const full = failed(/^Nothing was written: the disk that holds \S+ is full\. Free some space, then try again\.$/);
  const look = () => sh("ls -A; cksum *.txt");
  await sh("echo old | tee a.txt linked.txt; ln linked.txt twin.txt");
  await sh("(echo old; seq 50000) > long.txt");
  for (const file_path of ["a.txt", "linked.txt", "long.txt"]) await call("read_file", { file_path });
  await call("edit_file", { file_path: "long.txt", old_string: "50000", new_string: "end" });
  await disk.fill();
  const before = await look();

  expect(await call("write_file", { file_path: "new.txt", content: "new" })).toEqual(full);
  expect(await call("edit_file", { file_path: "a.txt", old_string: "old", new_string: "new" })).toEqual(full);
  const model = await scriptedModel([calling("write_file", { file_path: "new.txt", content: "new" })]);
  expect(await handloom("-p", "write", ...model.flags)).toEqual(succeeded("done"));
  expect(model.results()).toEqual([full.text]);
  expect(await handloom("undo")).toEqual(failed(/no space left on device.*Fix that and undo again/));
  // Now there is room for the first file of a patch, and for the draft of a file that is then written in place.
  await sh("truncate -s -100K filler");
  expect(await call("apply_patch", { patch: patchOf(["a.txt", "long.txt"], "old", "new") })).toEqual(full);
  expect(await call("write_file", { file_path: "linked.txt", content: "new\n".repeat(20_000) })).toEqual(full);
  expect(await look()).toBe(before);

  await sh("rm filler");
  expect(await handloom("undo")).toEqual(succeeded('Undid "edit_file".\nRestored: long.txt'));
  expect(await call("write_file", { file_path: "linked.txt", content: "newer" })).toEqual(succeeded());
  expect(await sh("tail -n 1 long.txt; cat twin.txt")).toBe("50000\nnewer");
});

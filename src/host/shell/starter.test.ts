import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { needProgram } from "../../../test/support/programs.js";
import { scratch } from "../../../test/support/scratch.js";
import { heartbeat, isBeating, openSandbox } from "../../../test/support/shell.js";

async function setUp(context, files = {}, options = {}) {
  context.skip(process.platform !== "linux", "only bubblewrap keeps a sandbox");
  const box = scratch(files);
  const opened = await openSandbox(context, box, options);
  const sandboxName = async () => (await opened.run("env | grep HANDLOOM_RUN_")).stdout;
  return { ...opened, box, sandboxName };
}

test("commands share a sandbox, and neither output, exit code nor shell state", async (context) => {
  const { run, sandboxName, box } = await setUp(context);
  const name = await sandboxName();
  const first = await run("echo out; echo err >/dev/stderr; cd /; export A=1; umask 777; exit 3");
  expect(first).toMatchObject({ code: 3, stdout: "out\n", stderr: "err\n" });
  expect(await run('echo "$PWD$A"; touch f; stat -c %A f | cut -c2-3')).toMatchObject({
    code: 0,
    stdout: `${box.cwd}\nrw\n`,
    stderr: "",
  });
  expect(await sandboxName()).toBe(name);
});

test("a command's text reaches bash as it is, and it cannot read the next one", async (context) => {
  const { run } = await setUp(context);
  const text = "' \" \\ $(exit 9) `x` \u0081é日本 \n\t EOF";
  expect((await run(`cat - <<'END'\n${text}\nEND`)).stdout).toBe(`${text}\n`);
  expect((await run("cat; ls /proc/$$/fd | grep -x .")).stdout).toBe("0\n1\n2\n");
});

test("output that ends mid-line is whole, and a pipe left non-blocking does not cut the next command's", async (context) => {
  needProgram(context, "python3");
  const { run } = await setUp(context);
  const script = "import os; os.set_blocking(1, False); os.write(1, b'a'); os.write(2, b'b')";
  expect(await run(`python3 -c "${script}"`)).toMatchObject({ stdout: "a", stderr: "b" });
  expect((await run("python3 -c 'import os; print(os.get_blocking(1))'")).stdout).toBe("True\n");
  expect((await run("head -c 100000 /dev/zero | tr '\\0' x")).stdout).toBe("x".repeat(100_000));
});

test("a job keeps its sandbox, with nothing of the commands before it, and the next command gets another", async (context) => {
  const { run, wait, sandboxName, box } = await setUp(context);
  const name = await sandboxName();
  const { jobId } = await run(`echo mine; ${heartbeat("beat")} >/dev/null 2>&1 &`);
  expect(await sandboxName()).not.toBe(name);
  await run("kill -9 -1");
  expect(await isBeating(box, "beat")).toBe(true);
  expect(await wait(jobId, 0)).toMatchObject({ stdout: "mine\n", job: { state: "running", code: 0 } });
});

test.for([
  "cp config new; mv new config",
  "rm config; echo secret > config",
  "ln config twin; rm config; ln twin config",
  "mv config old; cp old config",
])("a hidden file stays hidden after the user runs: %s", async (change, context) => {
  const { run, box } = await setUp(context, { "../home/.kube/config": "secret" });
  await run("true");
  box.sh(`cd ../home/.kube; ${change}`);
  expect(await run("cat ~/.kube/config")).toMatchObject({ code: 1, stdout: "" });
});

test("a new key, a stricter mode and a new folder of the same name each count from the next command", async (context) => {
  let mode = "workspace-write";
  const { run, box } = await setUp(context, { "sub/old": "", "../home/.kube/cache": "" }, { mode: () => mode });
  await run("true");
  writeFileSync(`${box.home}/.kube/config`, "secret");
  expect((await run("cat ~/.kube/config", { cwd: "sub" })).stdout).toBe("");
  rmSync(box.path("sub"), { recursive: true });
  mkdirSync(box.path("sub"));
  expect((await run("touch new; ls", { cwd: "sub" })).stdout).toBe("new\n");
  mode = "read-only";
  expect(await run("touch newer", { cwd: "sub" })).toMatchObject({ code: 1, blocked: "write" });
});

test("a command that kills all it can see ends only itself", async (context) => {
  const { run } = await setUp(context);
  expect(await run("kill -STOP 1; kill -9 1 -1 $$")).toMatchObject({ status: "exited", code: 137 });
  expect(await run("echo next")).toMatchObject({ code: 0, stdout: "next\n" });
});

test("a command can debug its own child, and not the shell that starts the next command", async (context) => {
  needProgram(context, "python3");
  const script = `
import ctypes, os, resource, time
libc = ctypes.CDLL(None, use_errno=True)
def checked(result):
    if result < 0 and ctypes.get_errno() == 1: raise PermissionError
byte = ctypes.create_string_buffer(1)
area = (ctypes.c_size_t * 2)(ctypes.addressof(byte), 1)
ways = {
    "ptrace": lambda pid: checked(libc.ptrace(0x4206, pid, 0, 0)),
    "write": lambda pid: checked(libc.process_vm_writev(pid, area, 1, area, 1, 0)),
    "mem": lambda pid: open(f"/proc/{pid}/mem", "r+b"),
    "task": lambda pid: open(f"/proc/{pid}/task/{pid}/mem", "r+b"),
    "pidfd": os.pidfd_open,
    "limit": lambda pid: resource.prlimit(pid, resource.RLIMIT_CORE, (0, 0)),
}
def works(way, pid):
    try: ways[way](pid)
    except OSError: return False
    return True
child = os.fork() or time.sleep(60)
for pid in (child, 1): print(*[way for way in ways if works(way, pid)])
os.kill(child, 9)
os.wait()`;
  const { run } = await setUp(context, { "try.py": script });
  expect(await run("python3 try.py")).toMatchObject({ stdout: "ptrace write mem task pidfd limit\n\n", stderr: "" });
});

test.for([
  ["HUP", 129],
  ["INT", 130],
  ["TERM", 143],
])("a command that sends %s to its group keeps its output and its exit code", async ([signal, code], context) => {
  const { run } = await setUp(context);
  const command = `trap 'echo last; exit ${code}' ${signal}; echo first; kill -${signal} 0`;
  for (const unconfined of [false, true]) {
    expect(await run(command, { unconfined })).toMatchObject({ code, stdout: "first\nlast\n" });
  }
});

import { expect, test } from "vitest";
import { bareCall } from "../../../test/support/call.js";
import { scratch } from "../../../test/support/scratch.js";
import { openShell } from "../../../test/support/shell.js";
import { createPrograms } from "../../host/processes/programs.js";
import { git } from "./feature.js";

async function open(box, options = {}) {
  const host = await openShell(box, options);
  const [tool] = git({ host: { ...host, programs: createPrograms(host.settings) } }).tools;
  return (action, ref, path) => tool.run({ action, ref, path }, bareCall());
}

function repository() {
  const box = scratch({ "a/open.txt": "one\n", "a/private.txt": "salary 1\n", "-n": "dash\n" });
  box.gitInit();
  box.sh("git add . && git commit -qm first");
  box.put({ "a/open.txt": "two\n", "a/private.txt": "salary 2\n" });
  box.sh("git commit -qam second");
  box.put({ "a/open.txt": "three\n" });
  return box;
}

test("answers each action", async () => {
  const box = repository();
  const ask = await open(box);
  for (const action of ["status", undefined]) expect(await ask(action)).toBe("## main\n M a/open.txt\n");
  expect(await ask("diff")).toContain("-two\n+three\n");
  expect(await ask("diff", "--staged")).toBe("No changes.");
  expect(await ask("diff", "HEAD~1..HEAD", "a/open.txt")).toMatch(/-one\n\+two\n$/);
  expect(await ask("log")).toMatch(/^\w+ [\d-]+ Dev: second\n\w+ [\d-]+ Dev: first\n$/);
  expect(await ask("log", "main", "-n")).toMatch(/^\w+ [\d-]+ Dev: first\n$/);
  expect(await ask("show")).toMatch(/second.*\+two/s);
  expect(await ask("show", "HEAD~1:a/open.txt")).toBe("one\n");
  expect(await ask("blame", "HEAD", "a/open.txt")).toMatch(/\(Dev .*\) two\n$/);
});

test.each(["diff", "log", "show", "blame"])("%s takes no option from ref", async (action) => {
  const box = repository();
  await expect((await open(box))(action, "--output=made", "-n")).rejects.toThrow("is not a commit or a range");
  expect(box.has("made")).toBe(false);
});

test("runs none of the repository's programs", async () => {
  const box = repository();
  box.put({ ".gitattributes": "* diff=own\n" });
  box.sh("for key in diff.external diff.own.textconv core.fsmonitor; do git config $key 'touch ran; :'; done");
  const ask = await open(box);
  for (const action of ["status", "diff", "show", "blame"]) await ask(action, undefined, "a/open.txt");
  expect(box.has("ran")).toBe(false);
});

test.each(["workspace-write", "danger-full-access"])("in %s, shows no content of a closed file", async (mode) => {
  const box = repository();
  const ask = await open(box, { mode: () => mode, closed: ["**/private.txt"], cwd: box.path("a") });
  for (const text of [await ask("show"), await ask("show", "HEAD~1"), await ask("diff", "HEAD~1")]) {
    expect(text).toMatch(/open\.txt.*Closed to reading, and left out: a\/private\.txt$/s);
    expect(text).not.toContain("salary");
  }
  for (const ref of ["HEAD:a/private.txt", "HEAD:./private.txt"]) {
    await expect(ask("show", ref)).rejects.toThrow("permission denied");
  }
  await expect(ask("blame", "HEAD", "private.txt")).rejects.toThrow("permission denied");
  await expect(ask("show", box.sh("git rev-parse HEAD:a/private.txt").trim())).rejects.toThrow("git show failed");
  expect(await ask("status")).toContain(" M open.txt");
});

test("says when there is no repository", async () => {
  await expect((await open(scratch()))("status")).rejects.toThrow("not in a git repository");
});

test("log says when it is cut, and takes a count", async () => {
  const box = repository();
  box.sh("for n in $(seq 50); do git commit -q --allow-empty -m $n; done");
  const ask = await open(box);
  expect(await ask("log")).toMatch(
    /^(.*\n){50}\[Cut at 50 commits\. For more, start ref with a count, such as -200\.\]$/,
  );
  expect(await ask("log", "-200")).toMatch(/^(.*\n){52}$/);
  expect(await ask("log", "-n 1 HEAD~1")).toMatch(/^.* 49\n$/);
});

test("an error gives the ref as it was written", async () => {
  await expect((await open(repository()))("show", "HEAD:none")).rejects.toThrow("'HEAD:none'");
});

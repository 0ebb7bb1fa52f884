import { readdirSync } from "node:fs";
import { strToU8, zipSync } from "fflate";
import { beforeEach, expect, test } from "vitest";
import { needProgram } from "../../../test/support/programs.js";
import { inline, manifest, respond, workflowSpace } from "../../../test/support/workflows.js";

beforeEach((context) => void needProgram(context, "python3"));

function wheel(name) {
  const info = `${name}-1.0.dist-info`;
  const files = {
    [`${name}.py`]: `NAME = "${name}"`,
    [`${info}/METADATA`]: `Metadata-Version: 2.1\nName: ${name}\nVersion: 1.0\n`,
    [`${info}/WHEEL`]: "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    [`${info}/RECORD`]: "",
  };
  const entries = Object.entries(files).map(([path, text]) => [path, strToU8(text)]);
  return { [`../wheels/${name}-1.0-py3-none-any.whl`]: zipSync(Object.fromEntries(entries)) };
}

const OFFLINE = { PIP_NO_INDEX: "1", PIP_FIND_LINKS: "../wheels" };

test("runs a file with arguments, on python3 where the version asked for is not there", async () => {
  const py = { python: { scriptFile: "a.py", args: ["{{ q }}"] } };
  const files = { "a.py": "import sys; print('got', sys.argv[1:])" };
  const space = await workflowSpace({ py }, { files, settings: { agentSettings: { pythonVersion: "3.99" } } });
  expect(await space.output({ q: "-c 'x'" })).toBe(`got ["-c 'x'"]\n`);
});

test.for([
  ["echo asked for", "asked for\n"],
  ["exit 127", "python3\n"],
])("a python3.99 that does %j", async ([program, printed]) => {
  const space = await workflowSpace(
    { py: { python: { script: "print('python3')" } } },
    {
      files: { "../bin/python3.99": `#!/bin/sh\n${program}\n` },
      settings: { agentSettings: { pythonVersion: "3.99" } },
      before(box) {
        box.sh("chmod +x ../bin/*");
        box.env.PATH = `${box.path("../bin")}:${box.env.PATH}`;
      },
    },
  );
  expect(await space.output()).toBe(printed);
});

test("an exception fails the resource", async () => {
  const space = await workflowSpace({ py: { python: { script: "1 / 0" } } });
  expect(await space.text("w")).toMatch(/^Resource py failed: Python exited with 1\. .*ZeroDivisionError/s);
});

function componentWith(pythonPackages, resources) {
  const text = manifest("Component", { name: "c" }, { setup: { pythonPackages }, resources: inline(resources) });
  return { "w/components/c/component.yaml": text };
}

const notices = ({ events }) => events.filter(({ type }) => type === "notice").map(({ text }) => text);

test("declared packages are installed once, outside the project, for scripts and commands", async () => {
  const component = componentWith(["three"], {
    py: { python: { script: "import one, two; print(one.NAME, two.NAME, end='')" } },
    sh: { exec: { command: "python3 -c 'import three; print(\"{{ py }}\", three.NAME)'" } },
  });
  const use = { component: { name: "c" } };
  const space = await workflowSpace(
    { a: use, b: use, out: respond("{{ a.stdout }}{{ b.stdout }}", ["a", "b"]) },
    {
      files: { ...component, ...wheel("one"), ...wheel("two"), ...wheel("three"), "w/requirements.txt": "two\n" },
      settings: { agentSettings: { pythonPackages: ["one"], requirementsFile: "requirements.txt" } },
      env: OFFLINE,
    },
  );
  expect([await space.output(), await space.output()]).toEqual(Array(2).fill("one two three\n".repeat(2)));
  expect(notices(space).filter((text) => text.includes("Python packages"))).toHaveLength(1);
  expect(readdirSync(space.cwd)).toEqual(["w"]);
});

test("a folder that others can write is not used, and a component goes on without its packages", async () => {
  const space = await workflowSpace(
    { use: { component: { name: "c" } } },
    { files: componentWith(["one"], { out: respond("ran") }), env: OFFLINE },
  );
  space.sh("mkdir -m 777 $TMPDIR/handloom-python-$(id -u)");
  expect(await space.output()).toBe("ran");
  expect(notices(space)).toEqual([expect.stringMatching(/^The packages of c are not installed.*not a private folder/)]);
});

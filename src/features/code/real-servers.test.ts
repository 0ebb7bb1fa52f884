import { fileURLToPath } from "node:url";
import { describe, expect, test } from "vitest";
import { needProgram } from "../../../test/support/programs.js";
import { workspace } from "../../../test/support/toolbox.js";

const TSC = fileURLToPath(new URL("../../../node_modules/.bin/tsc", import.meta.url));

// In each project, `use` calls `total` after an emoji on its line `line`, and `other` has a namesake.
const TYPESCRIPT = {
  names: { lib: "lib.ts", use: "use.ts", added: "added.ts" },
  files: {
    "tsconfig.json": '{"compilerOptions": {"strict": true, "types": [], "lib": ["es5"]}}',
    "lib.ts": "\uFEFFexport function total(n: number): number { return n; }\r\n",
    "use.ts": 'import { total } from "./lib";\nexport const é = "😀".length + total(1);\n',
    "other.ts": "export function total() {}\n",
  },
  added: 'import { total } from "./lib"; total(2);\n',
  lines: { definition: 1, use: 2 },
  signature: "total(n: number): number",
};
const PYTHON = {
  names: { lib: "lib.py", use: "use.py", added: "added.py" },
  files: {
    "lib.py": "\uFEFFdef total(n: int) -> int:\r\n    return n\r\n",
    "use.py": 'from lib import total\né = len("😀") + total(1)\n',
    "other.py": "def total(): pass\n",
  },
  added: "from lib import total; total(2)\n",
  lines: { definition: 1, use: 2 },
  signature: "total(n: int) -> int",
};
const GO = {
  names: { lib: "lib.go", use: "use.go", added: "added.go" },
  files: {
    "go.mod": "module shop\n\ngo 1.21\n",
    "lib.go": "\uFEFFpackage shop\r\n\r\nfunc total(n int) int { return n }\r\n",
    "use.go": 'package shop\n\nvar É = len("😀") + total(1)\n',
    "other/other.go": "package other\n\nfunc total() {}\n",
  },
  added: "package shop; var Two = total(2)\n",
  lines: { definition: 3, use: 3 },
  signature: "total(n int) int",
};

/** Without a command, the server is found on PATH. Nothing is fetched or reported. */
function project(files, command, options = {}) {
  return workspace({
    files,
    config: `[lsp]\nenable = true\nwrite_through = true\n${command ? `[lsp.commands]\n${command}` : ""}`,
    env: { GOPROXY: "off", GOFLAGS: "-mod=mod", GOTOOLCHAIN: "local" },
    before: ({ put, home }) =>
      put({
        [`${home}/.config/go/telemetry/mode`]: "off",
        [`${home}/Library/Application Support/go/telemetry/mode`]: "off",
      }),
    ...options,
  });
}

const NATIVE = `typescript = "'${TSC}' --lsp --stdio"`;
const placesIn = (text) => text.split("\n").map((line) => line.replace(/: .*/, ""));

describe.each([
  { program: "node", title: "tsc", command: NATIVE, ...TYPESCRIPT },
  { program: "typescript-language-server", title: "typescript-language-server", ...TYPESCRIPT },
  { program: "pyright-langserver", title: "pyright", ...PYTHON },
  { program: "gopls", title: "gopls", ...GO },
])("$title", ({ program, command, files, names: { lib, use, added }, lines, signature, ...sample }) => {
  test("navigates, diagnoses and renames, and is never stale", async (context) => {
    needProgram(context, program);
    const box = await project(files, command);
    const target = { symbol: "total", file: use, line: lines.use };
    const home = `${lib}:${lines.definition}`;

    expect(placesIn(await box.text("definition", target))).toEqual([home]);
    expect(await box.text("hover", target)).toContain(signature);
    expect(await box.text("outline", { path: lib })).toBe(`${lines.definition}: function total`);
    expect(placesIn(await box.text("symbols", { query: "tota" }))).toContain(home);
    expect(await box.text("diagnostics", { file: use })).toBe("No errors or warnings.");

    box.put({ [added]: sample.added });
    const uses = placesIn(await box.text("references", target));
    expect(uses.filter((place) => place !== `${use}:1`)).toEqual([`${added}:1`, home, `${use}:${lines.use}`]);
    box.sh(`rm ${added}`);
    expect(await box.text("references", target)).not.toContain(added);

    await box.call("read_file", { file_path: use });
    expect(await box.call("edit_file", { file_path: use, old_string: "total(1)", new_string: 'total("1")' })).toEqual({
      ok: true,
      text: expect.stringContaining(`now reports:\n${use}:${lines.use}: error: `),
    });
    const again = { file_path: use, old_string: "😀", new_string: "😀😀" };
    expect(await box.text("edit_file", again)).toBe(`Edited ${use} (+1 -1).`);
    expect(await box.text("diagnostics")).toContain(`${use}:${lines.use}: error: `);
    box.put({ [use]: files[use] });
    expect(await box.text("diagnostics", { file: use })).toBe("No errors or warnings.");
    box.put({ [lib]: files[lib].replace("total", "gone") });
    expect(await box.text("diagnostics", { file: use })).toMatch(/error: .*total/);
    box.put({ [lib]: files[lib] });

    expect(await box.text("lsp_rename", { symbol: "total", new_name: "größe" })).toMatch(/^Several symbols are named/);
    expect(await box.text("lsp_rename", { ...target, new_name: "größe" })).toMatch(/^Changed 2 files/);
    const onDisk = () => Object.fromEntries(Object.keys(files).map((name) => [name, box.read(name)]));
    const renamed = [lib, use].map((name) => [name, files[name].replaceAll("total", "größe")]);
    expect(onDisk()).toEqual({ ...files, ...Object.fromEntries(renamed) });
    await box.call("snapshots", { action: "undo" });
    expect(onDisk()).toEqual(files);
    expect(placesIn(await box.text("definition", target))).toEqual([home]);
  });
});

test("moves a file with its imports, formats, and runs a fix", async () => {
  const box = await project({ ...TYPESCRIPT.files, "new.ts": "export const  a=1;\n\u00e9;\n" }, NATIVE);
  expect(await box.text("lsp_rename", { kind: "file", from: "lib.ts", to: "deep/sums.ts" })).toBe(
    "Moved lib.ts to deep/sums.ts. Imports were mended in use.ts.",
  );
  expect([box.has("lib.ts"), box.read("deep/sums.ts")]).toEqual([false, TYPESCRIPT.files["lib.ts"]]);
  expect(box.read("use.ts")).toContain('"./deep/sums"');

  await box.call("lsp_format", { file: "new.ts" });
  expect(box.read("new.ts")).toBe("export const a = 1;\né;\n");
  expect(await box.text("lsp_actions", { file: "new.ts", line: 2 })).toMatch(/^1\. Add import from "\.\/use"/);
  await box.call("lsp_actions", { file: "new.ts", line: 2, mode: "run", pick: 1 });
  expect(box.read("new.ts")).toMatch(/^import \{ é \} from "\.\/use";\n/);
});

test("renames the very name that is meant, and only to a name", async () => {
  const text = 'export const a$ = 1, a = 2;\nexport function sum() {}\nexport const b = ["sum", sum()];\n';
  const box = await project({ "a.ts": text }, NATIVE);
  expect(await box.text("lsp_rename", { symbol: "sum()", new_name: "add()" })).toMatch(/^add\(\) is not a name/);
  expect(await box.text("lsp_rename", { from: "a.ts", to: "lib/" })).toMatch(/^lib\/ is a folder/);
  await box.call("lsp_rename", { symbol: "a", new_name: "c", file: "a.ts", line: 1 });
  await box.call("lsp_rename", { symbol: "sum()", new_name: "add", file: "a.ts", line: 3 });
  expect(box.read("a.ts")).toBe(
    'export const a$ = 1, c = 2;\nexport function add() {}\nexport const b = ["sum", add()];\n',
  );
});

test("a server that can read a closed file does not pass it on", async () => {
  const options = { deny: ["read_file:lib.ts"], permission: "danger-full-access" };
  const box = await project(TYPESCRIPT.files, NATIVE, options);
  const target = { symbol: "total", file: "use.ts", line: 2 };
  for (const name of ["definition", "references", "hover", "code_search"])
    expect(await box.text(name, { ...target, file: name === "code_search" ? "." : "use.ts" })).not.toMatch(
      /lib\.ts|n: number/,
    );
  expect(await box.text("lsp_rename", { symbol: "total", file: "use.ts", line: 2, new_name: "sum" })).not.toContain(
    "lib.ts",
  );
  expect(box.read("lib.ts")).toBe(TYPESCRIPT.files["lib.ts"]);
});

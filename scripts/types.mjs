// Writes the library's declarations to dist/types: those that its entry leads to, and no others.
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

const all = mkdtempSync(join(tmpdir(), "handloom-types-"));
try {
  const emit = ["--noEmit", "false", "--declaration", "--emitDeclarationOnly", "--rootDir", "src", "--outDir", all];
  execFileSync("node_modules/.bin/tsc", emit, { stdio: "inherit" });
  const needed = new Set(["index.d.ts"]);
  // A set's loop also visits what is added during it.
  for (const name of needed) {
    cpSync(join(all, name), join("dist/types", name));
    for (const [, path] of readFileSync(join(all, name), "utf8").matchAll(/"(\.\.?\/[^"]+)\.js"/g))
      needed.add(join(dirname(name), `${path}.d.ts`));
  }
} finally {
  rmSync(all, { recursive: true });
}

// Loads the bundle's chunks with the bytecode that an earlier run compiled, which halves the time to start.
// Node's own compile cache came with Node 22, and leaves out the functions that are compiled on their first call.
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { cachedDataVersionTag } from "node:v8";
import { Script } from "node:vm";
import { attempt, codeOf } from "../../core/errors.js";

const CHUNK = /^\.\/(.+-\w{8}\.cjs)$/;
const REPLACED = "Handloom was upgraded or removed while it ran. Start it again, with --continue to go on.";

/** A chunk's name holds the hash of its code and of all that it loads, so `main` names the whole build. */
export function runCached(main: string, cacheRoot: string): void {
  const cache = join(cacheRoot, "code", `${main}-${cachedDataVersionTag()}`);
  const chunks = new Map<string, { script: Script; module: { exports: unknown } }>();

  function load(specifier: string): unknown {
    const name = CHUNK.exec(specifier)?.[1];
    if (!name) return require(specifier);
    const known = chunks.get(name);
    if (known) return known.module.exports;

    const filename = `${__dirname}/${name}`;
    const source = `(function(module,require,__filename){${readChunk(filename)}\n})`;
    const script = new Script(source, { filename, cachedData: attempt(() => readFileSync(`${cache}/${name}`)) });
    const module = { exports: {} };
    script.runInThisContext()(module, load, filename);
    chunks.set(name, { script, module });
    return module.exports;
  }

  process.once("exit", () => {
    // A run that needed a new chunk has also called more functions of the others.
    if ([...chunks.values()].some(({ script }) => script.cachedDataRejected !== false)) save(cache, chunks);
  });
  load(`./${main}`);
}

function readChunk(path: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch (error) {
    throw codeOf(error) === "ENOENT" ? new Error(REPLACED) : error;
  }
}

function save(cache: string, chunks: Map<string, { script: Script }>): void {
  const [builds, home] = [dirname(cache), join(cache, "../../..")];
  try {
    if (!existsSync(home)) return;
    if (!existsSync(cache)) rmSync(builds, { recursive: true, force: true });
    mkdirSync(cache, { recursive: true, mode: 0o700 });
    for (const [name, { script }] of chunks) {
      const draft = join(cache, `${process.pid}.part`);
      writeFileSync(draft, script.createCachedData());
      renameSync(draft, join(cache, name));
    }
  } catch {
    // With a full disk or a read-only home, the next start is only slower.
  }
}

import { readFileSync } from "node:fs";
import { setFlagsFromString } from "node:v8";
import { initSync, Environment as Jinja } from "minijinja-js/dist/web/minijinja_js.js";
import wasmPath from "minijinja-js/dist/web/minijinja_js_bg.wasm?url";
import { formatBytes, HandloomError } from "../../core/index.js";
import { serve } from "../../host/processes/workers/serve.js";
import type { JinjaRequest } from "./jinja.js";

const FUEL = 1_000_000;
const MEMORY_MIB = 256;
const PAGES_PER_MIB = 16;
const MAX_RENDERED_BYTES = 10_000_000;
const RAW_SECTION = /\{%-?\s*raw\s*-?%\}[\s\S]*?\{%-?\s*endraw\s*-?%\}/;
const RUN_TIME_BLOCK =
  /\{\{\s*(?:get|set|info|input|output|file|item|loop|session|json|safe|debug|default|env|raw)\(.*?\}\}/;
/** A block that opens with a name, and has no filter and no word of the environment. */
const NAMED_BLOCK = /\{\{\s*([a-zA-Z_]\w*)(?:(?!\benv\b)[^|\n])*?\}\}/;
const FENCEABLE = new RegExp(`(${RAW_SECTION.source})|${RUN_TIME_BLOCK.source}|${NAMED_BLOCK.source}`, "g");
const DECLARATION = /\{%[-+]?\s*(?:for|set|with|macro|call)\b[^%]*/g;

setFlagsFromString(`--wasm-max-mem-pages=${MEMORY_MIB * PAGES_PER_MIB}`);
initSync({ module: readFileSync(new URL(wasmPath, import.meta.url)) });

serve((template: JinjaRequest): string => {
  try {
    const text = render(template);
    if (Buffer.byteLength(text) <= MAX_RENDERED_BYTES) return text;
    throw new HandloomError(`Jinja2 makes over ${formatBytes(MAX_RENDERED_BYTES)} of this file. Split it.`);
  } catch (error) {
    // The engine traps when it cannot allocate.
    if (!(error instanceof Error && error.name === "RuntimeError")) throw error;
    throw new HandloomError(`Jinja2 needs over ${MEMORY_MIB} MiB for this file. Make it build less.`);
  }
});

/** Renders a file with `env` as its only variable. Blocks that Jinja2 could only leave empty are kept for the run. */
function render({ text, env }: JinjaRequest): string {
  const known = knownNames(text);
  const fenced = text.replace(FENCEABLE, (block, raw?: string, name = "") =>
    raw || known.has(name) ? block : `{% raw %}${block}{% endraw %}`,
  );
  const jinja = new Jinja();
  jinja.fuel = FUEL;
  jinja.keepTrailingNewline = true;
  jinja.enablePyCompat();
  jinja.addFilter("urlencode", encodeURIComponent);
  const rendered = jinja.renderStr(fenced, {
    env: Object.fromEntries(Object.entries(env).filter(([, value]) => value !== undefined)),
  });
  jinja.free();
  return rendered;
}

/** Jinja2's own names, and every word of the tags that can declare one. */
function knownNames(text: string): Set<string> {
  const words = text.match(DECLARATION)?.join(" ").match(/\w+/g) ?? [];
  return new Set(["env", "range", "caller", ...words, ...(words.some((word) => word === "for") ? ["loop"] : [])]);
}

import { readFileSync } from "node:fs";
import { initSync, Environment as Jinja } from "minijinja-js/dist/web/minijinja_js.js";
import wasmPath from "minijinja-js/dist/web/minijinja_js_bg.wasm?url";
import type { Environment } from "../../settings/settings.js";

const FUEL = 1_000_000;
const RAW_SECTION = /\{%-?\s*raw\s*-?%\}[\s\S]*?\{%-?\s*endraw\s*-?%\}/;
const RUN_TIME_BLOCK =
  /\{\{\s*(?:get|set|info|input|output|file|item|loop|session|json|safe|debug|default|env|raw)\(.*?\}\}/;
/** A block that opens with a name, and has no filter and no word of the environment. */
const NAMED_BLOCK = /\{\{\s*([a-zA-Z_]\w*)(?:(?!\benv\b)[^|\n])*?\}\}/;
const FENCEABLE = new RegExp(`(${RAW_SECTION.source})|${RUN_TIME_BLOCK.source}|${NAMED_BLOCK.source}`, "g");
const DECLARATION = /\{%[-+]?\s*(?:for|set|with|macro|call)\b[^%]*/g;

// The bundler gives a path from this chunk, the test runner one from the project's root.
initSync({ module: readFileSync(wasmPath.startsWith(".") ? new URL(wasmPath, import.meta.url) : `.${wasmPath}`) });

/** Renders a file with `env` as its only variable. Blocks that Jinja2 could only leave empty are kept for the run. */
export function renderJinja(text: string, env: Environment): string {
  const known = knownNames(text);
  const fenced = text.replace(FENCEABLE, (block, raw?: string, name = "") =>
    raw || known.has(name) ? block : `{% raw %}${block}{% endraw %}`,
  );
  const jinja = new Jinja();
  try {
    jinja.fuel = FUEL;
    jinja.keepTrailingNewline = true;
    jinja.enablePyCompat();
    jinja.addFilter("urlencode", encodeURIComponent);
    return jinja.renderStr(fenced, {
      env: Object.fromEntries(Object.entries(env).filter(([, value]) => value !== undefined)),
    });
  } finally {
    jinja.free();
  }
}

/** Jinja2's own names, and every word of the tags that can declare one. */
function knownNames(text: string): Set<string> {
  const words = text.match(DECLARATION)?.join(" ").match(/\w+/g) ?? [];
  return new Set(["env", "range", "caller", ...words, ...(words.some((word) => word === "for") ? ["loop"] : [])]);
}

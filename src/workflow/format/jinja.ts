import { readFileSync } from "node:fs";
import { initSync, Environment as Jinja } from "minijinja-js/dist/web/minijinja_js.js";
import wasmPath from "minijinja-js/dist/web/minijinja_js_bg.wasm?url";
import type { Environment } from "../../settings/settings.js";

const FUEL = 1_000_000;
const RAW_SECTION = /\{%-?\s*raw\s*-?%\}[\s\S]*?\{%-?\s*endraw\s*-?%\}/;
const RUN_TIME_BLOCK =
  /\{\{\s*(?:get|set|info|input|output|file|item|loop|session|json|safe|debug|default|env|raw)\(.*?\}\}/;
const RAW_OR_RUN_TIME = new RegExp(`(${RAW_SECTION.source})|${RUN_TIME_BLOCK.source}`, "g");

// The bundler gives a path from this chunk, the test runner one from the project's root.
initSync({ module: readFileSync(wasmPath.startsWith(".") ? new URL(wasmPath, import.meta.url) : `.${wasmPath}`) });

/** Renders a file with `env` as its only variable. Blocks that call a workflow's functions are left for the run. */
export function renderJinja(text: string, env: Environment): string {
  const fenced = text.replace(RAW_OR_RUN_TIME, (block, raw?: string) => raw ?? `{% raw %}${block}{% endraw %}`);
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

import manifest from "../../package.json" with { type: "json" };

export const VERSION: string = manifest.version;

/** Workers are bundled beside the rest. Node cannot run their source, so tests take them from the build too. */
export function workerFile(name: string): URL {
  return inBuild(`${name}.worker.cjs`);
}

/** What `import "handloom"` gives. */
export function libraryUrl(): string {
  return inBuild("index.js").href;
}

function inBuild(name: string): URL {
  return new URL(`${import.meta.url.endsWith(".ts") ? "../../dist" : "."}/${name}`, import.meta.url);
}

/** Workers are bundled beside the rest. Node cannot run their source, so tests take them from the build too. */
export function workerFile(name: string): URL {
  return new URL(`${import.meta.url.endsWith(".ts") ? "../../dist" : "."}/${name}.worker.js`, import.meta.url);
}

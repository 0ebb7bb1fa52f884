import { createHash } from "node:crypto";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

/** Trust is a marker named by a file's path and content together, so any edit withdraws it. */
function markerFor(home: string, file: string, content: string): string {
  return join(home, "trusted", createHash("sha256").update(`${file}\0${content}`).digest("hex"));
}

export function isTrusted(home: string, file: string, content: string): boolean {
  return existsSync(markerFor(home, file, content));
}

export function trust(home: string, file: string, content: string): void {
  const marker = markerFor(home, file, content);
  mkdirSync(dirname(marker), { recursive: true, mode: 0o700 });
  writeFileSync(marker, `${file}\n`);
}

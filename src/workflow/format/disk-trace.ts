// What a load asked of the disk. While the same questions get the same answers, another load would give the same result.

import { createHash } from "node:crypto";
import { basename, dirname } from "node:path";
import { attempt } from "../../core/index.js";
import type { Disk } from "./disk.js";
import { isTemplate } from "./loader.js";

type Method = "exists" | "isFolder" | "names" | "read" | "realPath";

export interface DiskTrace {
  questions: [Method, path: string][];
  /** A digest of the answers. */
  answers: string;
}

/** `trace` gives nothing if the load depended on more than these questions: on an archive, or a template's variables. */
export function traceDisk(disk: Disk): { disk: Disk; trace(): DiskTrace | undefined } {
  const asked = new Map<string, [Method, path: string, answer: unknown]>();
  let isComplete = true;
  const noting =
    <Answer>(method: Method, ask: (path: string) => Answer) =>
    (path: string): Answer => {
      try {
        const answer = ask(path);
        asked.set(`${method} ${path}`, [method, path, structuredClone(answer)]);
        if (method === "read" && isTemplate(path, String(answer))) isComplete = false;
        return answer;
      } catch (error) {
        isComplete = false;
        throw error;
      }
    };

  /** Most questions are about manifests that a folder lacks, which its list of names already shows. */
  function isNeeded([, path, answer]: [Method, string, unknown]): boolean {
    const names = asked.get(`names ${dirname(path)}`)?.[2] as string[] | undefined;
    return answer !== false || !names || names.includes(basename(path));
  }

  return {
    disk: {
      exists: noting("exists", disk.exists),
      isFolder: noting("isFolder", disk.isFolder),
      names: noting("names", disk.names),
      read: noting("read", disk.read),
      realPath: noting("realPath", disk.realPath),
      snapshot: disk.snapshot,
      unpack(archive) {
        isComplete = false;
        return disk.unpack(archive);
      },
    },
    trace() {
      if (!isComplete) return undefined;
      const needed = [...asked.values()].filter(isNeeded);
      const answers = digestOf(needed.map(([, , answer]) => answer));
      return { questions: needed.map(([method, path]) => [method, path]), answers };
    },
  };
}

/** It reads the same files again, so the disk's snapshot then holds them. */
export function isUnchanged(disk: Disk, { questions, answers }: DiskTrace): boolean {
  return attempt(() => digestOf(questions.map(([method, path]) => disk[method](path))) === answers) ?? false;
}

export function digestOf(value: unknown): string {
  return createHash("sha256").update(JSON.stringify(value)).digest("hex");
}

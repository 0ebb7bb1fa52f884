import { posix } from "node:path";
import type { Archive } from "../archive.js";
import { findAll } from "../tree.js";

/** What a part of an Office file refers to: other parts by their paths, and links by their addresses. */
export interface Relations {
  byId(id: string | undefined): string;
  /** The targets whose type ends in this word. */
  ofType(type: string): string[];
}

export async function relationsOf(archive: Archive, part: string): Promise<Relations> {
  const folder = posix.dirname(part);
  const list = await archive.xml(posix.join(folder, "_rels", `${posix.basename(part)}.rels`));
  const all = findAll(list, "Relationship").map(({ attributes: { Id, Type = "", Target = "" } }) => {
    const isAddress = /^[a-z]+:/i.test(Target);
    const path = posix.resolve("/", folder, Target.replaceAll("\\", "/")).slice(1);
    return { id: Id, type: posix.basename(Type), target: isAddress ? Target : path };
  });
  const targets = new Map(all.map(({ id, target }) => [id, target]));
  return {
    byId: (id) => targets.get(id) ?? "",
    ofType: (wanted) => all.filter(({ type }) => type === wanted).map(({ target }) => target),
  };
}

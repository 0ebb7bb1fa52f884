import { createHash } from "node:crypto";

const MAX_LENGTH = 64;

/** A name that every provider takes. One that had to change ends in a digest, which keeps it unique and stable. */
export function safeName(name: string): string {
  return /^[a-z_][\w-]*$/i.test(name) && name.length <= MAX_LENGTH ? name : withDigest(name, name);
}

export function withDigest(name: string, identity: string): string {
  const digest = `_${createHash("sha256").update(identity).digest("hex").slice(0, 6)}`;
  const plain = name.replace(/[^\w-]/g, "_").replace(/^(?=[\d-])/, "_");
  return plain.slice(0, MAX_LENGTH - digest.length) + digest;
}

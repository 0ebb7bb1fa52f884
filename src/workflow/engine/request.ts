import { randomUUID } from "node:crypto";
import { memberOf } from "../../expr/values.js";
import type { Upload } from "../../host/net/server-body.js";
import type { Scope, WorkflowRequest } from "../definitions.js";

export function createRequest(fields: Partial<WorkflowRequest>): WorkflowRequest {
  return {
    id: randomUUID(),
    method: "POST",
    path: "",
    ip: "",
    headers: {},
    query: {},
    body: {},
    uploads: [],
    ...fields,
  };
}

export function fieldOf({ run, allowed }: Scope, part: "query" | "body", name: string): unknown {
  return allowed?.params?.length && !allowed.params.includes(name) ? null : memberOf(run.request?.[part], name);
}

export function paramOf(scope: Scope, name: string): unknown {
  return fieldOf(scope, "query", name) ?? fieldOf(scope, "body", name);
}

export function headerOf({ run, allowed }: Scope, name: string): unknown {
  const lower = name.toLowerCase();
  const isHidden = allowed?.headers?.length && !allowed.headers.some((header) => header.toLowerCase() === lower);
  return isHidden ? null : memberOf(run.request?.headers, lower);
}

export function uploadsOf({ run }: Scope): Upload[] {
  return run.request?.uploads ?? [];
}

/** An upload by `x[i]`, by its field or its file name, or `file` for the first. */
export function uploadOf(scope: Scope, name: string): Upload | undefined {
  const uploads = uploadsOf(scope);
  const index = /\[(\d+)\]$/.exec(name)?.[1];
  if (index) return uploads[Number(index)];
  return (
    uploads.find((upload) => upload.field === name || upload.name === name) ??
    (name === "file" ? uploads[0] : undefined)
  );
}

/** `*` and `:name` match one segment. A last `*` matches any remainder. */
export function matchesRoute(pattern: string, path: string): boolean {
  const [wanted, given] = [pattern.split("/").filter(Boolean), path.split("/").filter(Boolean)];
  const isOpen = wanted.at(-1) === "*";
  const fixed = isOpen ? wanted.slice(0, -1) : wanted;
  if (isOpen ? given.length < fixed.length : given.length !== fixed.length) return false;
  return fixed.every((segment, index) => segment === "*" || segment.startsWith(":") || segment === given[index]);
}

/** Of the routes that match a path, the highest wins: an exact one, then the longest pattern. */
export function routeRank(pattern: string): number {
  return /\*|\/:/.test(pattern) ? pattern.length : Number.MAX_SAFE_INTEGER;
}

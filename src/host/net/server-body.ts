import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import type { IncomingMessage } from "node:http";
import { join } from "node:path";
import { fromJson, isRecord, messageOf, refuseDeepNesting } from "../../core/index.js";
import { type HttpContext, Refusal } from "./server.js";

export interface Upload {
  field: string;
  name: string;
  path: string;
  type: string;
}

export interface Body {
  fields: Record<string, unknown>;
  files: [field: string, file: Pick<File, "name" | "type" | "size" | "arrayBuffer">][];
}

const MAX_UPLOAD_BYTES = 10 * 1024 * 1024;
const MAX_UPLOADS = 100;
const USUAL_FIELDS = ["file[]", "files", "file"];
const UTF8 = new TextDecoder();

export function hasBody({ headers }: IncomingMessage): boolean {
  return Number(headers["content-length"]) > 0 || headers["transfer-encoding"] !== undefined;
}

/** Its size is bounded by `limitBody`. */
export async function readBody({ req, env: { incoming } }: HttpContext): Promise<Body> {
  return parseBody(hasBody(incoming) ? Buffer.from(await req.arrayBuffer()) : Buffer.alloc(0), incoming);
}

export function parseBody(bytes: Buffer, { headers }: IncomingMessage): Body | Promise<Body> {
  const type = headers["content-type"] ?? "";
  if (bytes.length === 0) return { fields: {}, files: [] };
  if (/^multipart\/form-data/i.test(type)) return parseMultipart(bytes, type);
  return { fields: parseFields(UTF8.decode(bytes), type), files: [] };
}

/** The first value of each key. All values of a key that is repeated, or ends in `[]`, are under `KEY[]`. */
export function fieldsOf<Value>(entries: Iterable<[string, Value]>): Record<string, Value | Value[]> {
  const lists = new Map<string, Value[]>();
  for (const [key, value] of entries) if (!lists.get(key)?.push(value)) lists.set(key, [value]);
  const fields = new Map<string, Value | Value[]>();
  for (const [key, values] of lists) {
    fields.set(key, key.endsWith("[]") ? values : (values[0] as Value));
    if (values.length > 1 && !key.endsWith("[]") && !lists.has(`${key}[]`)) fields.set(`${key}[]`, values);
  }
  return Object.fromEntries(fields);
}

/** JSON is tried under any type, since `curl -d` calls it a form. What has no fields is the field `body`. */
function parseFields(text: string, type: string): Record<string, unknown> {
  const json = fromJson(text);
  try {
    refuseDeepNesting(json);
  } catch (error) {
    throw new Refusal(400, "BAD_REQUEST", messageOf(error));
  }
  if (json !== undefined) return isRecord(json) ? json : { body: json };
  if (/^application\/json/i.test(type) && text.trim())
    throw new Refusal(400, "BAD_REQUEST", 'The body is not valid JSON. Send an object such as {"name": "value"}.');
  if (/^application\/x-www-form-urlencoded/i.test(type)) return fieldsOf(new URLSearchParams(text));
  return text.trim() ? { body: text } : {};
}

async function parseMultipart(bytes: Buffer, type: string): Promise<Body> {
  const form = await new Response(bytes, { headers: { "content-type": type } }).formData().catch(() => {
    throw new Refusal(400, "BAD_REQUEST", "The body is not valid multipart/form-data. Check its boundary.");
  });
  const parts = [...form];
  // A browser sends a file field that was left empty as a file with no name.
  const all = parts.flatMap(([field, file]): Body["files"] =>
    typeof file !== "string" && file.name ? [[field, file]] : [],
  );
  const usual = USUAL_FIELDS.find((name) => all.some(([field]) => field === name));
  const files = usual ? all.filter(([field]) => field === usual) : all;
  if (files.length > MAX_UPLOADS || files.some(([, file]) => file.size > MAX_UPLOAD_BYTES))
    throw new Refusal(413, "REQUEST_TOO_LARGE", `Send at most ${MAX_UPLOADS} files of ${MAX_UPLOAD_BYTES} bytes each.`);
  return { fields: fieldsOf(parts.filter(([, value]) => typeof value === "string")), files };
}

/** An upload as a durable run keeps it. */
export interface HeldUpload extends Omit<Upload, "path"> {
  base64: string;
}

export function holdUploads(files: Body["files"]): Promise<HeldUpload[]> {
  return Promise.all(
    files.map(async ([field, file]) => {
      return {
        field,
        name: file.name,
        type: file.type,
        base64: Buffer.from(await file.arrayBuffer()).toString("base64"),
      };
    }),
  );
}

/** The folder is named after the run, since a finished step may hold the path of one of the files. */
export async function withHeldUploads<T>(
  held: HeldUpload[],
  tempFolder: string,
  run: string,
  work: (uploads: Upload[]) => Promise<T>,
): Promise<T> {
  if (held.length === 0) return work([]);
  const folder = join(tempFolder, `handloom-upload-${run}`);
  await rm(folder, { recursive: true, force: true });
  await mkdir(folder, { mode: 0o700 });
  const files = held.map(({ field, name, type, base64 }): Body["files"][number] => [
    field,
    new File([Buffer.from(base64, "base64")], name, { type }),
  ]);
  return inFolder(folder, files, work);
}

/** The files lie in a private folder for as long as the work lasts. */
export function withUploads<T>(
  files: Body["files"],
  tempFolder: string,
  work: (uploads: Upload[]) => Promise<T>,
): Promise<T> {
  if (files.length === 0) return work([]);
  return mkdtemp(join(tempFolder, "handloom-upload-")).then((folder) => inFolder(folder, files, work));
}

/** Of a client's name, only a plain ending is used. */
async function inFolder<T>(folder: string, files: Body["files"], work: (uploads: Upload[]) => Promise<T>): Promise<T> {
  try {
    const uploads: Upload[] = [];
    for (const [field, file] of files) {
      const path = join(folder, `${uploads.length}${/\.\w{1,16}$/.exec(file.name)?.[0] ?? ""}`);
      await writeFile(path, Buffer.from(await file.arrayBuffer()), { mode: 0o600 });
      uploads.push({ field, name: file.name.split(/[/\\]/).at(-1) ?? "", path, type: file.type });
    }
    return await work(uploads);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

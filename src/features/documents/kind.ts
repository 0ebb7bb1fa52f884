import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { type Call, objectOf, ToolError } from "../../core/index.js";
import type { Host } from "../../host/host.js";
import { COUNT, compileCount, compileText, defineKind, TEXT, TEXTS } from "../../workflow/index.js";
import { chunkText } from "./chunk.js";
import { type Document, textOf } from "./document.js";

/** There is no tokenizer here, and this is about right for English. */
const CHARACTERS_IN_A_TOKEN = 4;

interface Loaded {
  content: string;
  metadata: Record<string, unknown>;
}

interface Task {
  host: Host;
  call: Call;
  path: string;
  type: string;
  password: string;
  columns: string[];
}

export const loader = defineKind({
  key: "loader",
  description: "Loads a document, or a folder of them, as texts with metadata.",
  schema: objectOf(["source"], {
    source: TEXT,
    type: TEXT,
    columns: TEXTS,
    password: TEXT,
    chunkSize: COUNT,
    chunkOverlap: COUNT,
    chunkSplitter: { enum: ["recursive", "markdown", "token"] },
  }),

  compile({ columns = [], chunkSplitter }, field) {
    const source = compileText(field.at("source"));
    const type = compileText(field.at("type"));
    const password = compileText(field.at("password"));
    const size = compileCount(field.at("chunkSize"));
    const overlap = compileCount(field.at("chunkOverlap"));
    const unit = chunkSplitter === "token" ? CHARACTERS_IN_A_TOKEN : 1;

    return async (scope) => {
      const [{ host }, { call }] = [scope.run.services, scope];
      const task = { host, call, columns, path: source(scope), password: password(scope) };
      if (!task.path) throw new ToolError("source is empty. Give a path.");
      const whole = await load({ ...task, type: type(scope).trim().toLowerCase() });
      const chunking = { size: size(scope) * unit, overlap: overlap(scope) * unit };
      const split = ({ content, metadata }: Loaded): Loaded[] =>
        chunkText(content, chunking).map(({ text }) => ({ content: text, metadata }));
      const documents = chunking.size > 0 ? whole.flatMap(split) : whole;
      return { documents, count: documents.length, json: JSON.stringify(documents) };
    };
  },
});

async function load(task: Task): Promise<Loaded[]> {
  if (task.type === "directory" || task.type === "notion") return loadFolder(task);
  const document = await extract(task);
  if (!document)
    throw new ToolError(`${task.path} is not a PDF, DOCX, ODT, EPUB, RTF or text file. Convert it to one.`);
  const { format, pages, rows } = document;
  if (rows) return recordsOf(rows, task.columns);
  if (format !== "pdf") return [{ content: textOf(document), metadata: {} }];
  return pages.map((content, index) => ({ content, metadata: { page: index + 1, total_pages: pages.length } }));
}

async function extract({ host, call, path, type, password }: Task): Promise<Document | undefined> {
  const { bytesOf, extractDocument } = await import("./extract.js");
  const bytes = await bytesOf(await host.files.peek(path, call), path);
  return extractDocument({ bytes, password, textType: type || "text" }, path, host, call.signal);
}

/** One text for each file. What a rule closes, or what cannot be read, is passed over. */
async function loadFolder(task: Task): Promise<Loaded[]> {
  const { host, call, type } = task;
  const names = await readdir(await host.files.locate(task.path, call));
  const loaded: Loaded[] = [];
  for (const filename of names.filter((name) => type !== "notion" || /\.md$/i.test(name)).sort()) {
    const path = join(task.path, filename);
    const document = await extract({ ...task, path, type: "text" }).catch((error) => {
      call.signal.throwIfAborted();
      host.log("not loaded", { path, error });
    });
    if (document) loaded.push({ content: textOf(document), metadata: { source: path, filename } });
  }
  return loaded;
}

function recordsOf([first = [], ...rows]: string[][], columns: string[]): Loaded[] {
  // A row may be wider than the first, and loses nothing by it.
  const width = rows.reduce((most, row) => Math.max(most, row.length), first.length);
  const header = Array.from({ length: width }, (_, column) => first[column]?.trim() || `column ${column + 1}`);
  const unknown = columns.find((name) => !header.includes(name));
  if (unknown) throw new ToolError(`There is no column ${unknown}. Choose from ${header.join(", ")}.`);
  const chosen = [...header.entries()].filter(([, name]) => columns.length === 0 || columns.includes(name));
  return rows.map((row, index) => ({
    content: chosen.map(([column, name]) => `${name}: ${row[column] ?? ""}`).join("\n"),
    metadata: { row: index + 1 },
  }));
}

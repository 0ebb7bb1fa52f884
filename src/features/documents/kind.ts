import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { info, messageOf, objectOf, ToolError } from "../../core/index.js";
import { about, COUNT, compileCount, compileText, defineKind, TEXT, TEXTS } from "../../workflow/index.js";
import { chunkText } from "./chunk.js";
import { type Document, gather, notADocument, textOf } from "./document.js";
import type { TableRequest } from "./table.js";

/** There is no tokenizer here, and this is about right for English. */
const CHARACTERS_IN_A_TOKEN = 4;

interface Loaded {
  content: string;
  metadata: Record<string, unknown>;
}

interface Task extends TableRequest {
  type: string;
  password: string;
  skipped: { source: string; reason: string }[];
}

export const loader = defineKind({
  key: "loader",
  isUnwatched: () => true,
  description: "Loads a document, or a folder of them, as texts with metadata, or a table as rows.",
  output: {
    All: "`notices`, if a text's encoding was guessed",
    "`table`":
      "`{rows, columns, count}`, and any `title`. A row maps each column's name to its text. A sheet's numbers are unrounded, and its dates ISO. A cell that is merged downward is in each of its rows, and hidden rows count",
    "The others":
      "`{documents: [{content, metadata}], count, json}`, and `skipped: [{source, reason}]` for files that could not be read",
    "A PDF, slides or a workbook":
      "A text for each page, slide or sheet, with `page`, `total_pages` and a sheet's name as `sheet`",
    "`csv`": "A text of `name: value` lines for each row, with `row`, and `title` if one is above the header",
    "`directory`, `notion`":
      "A text for each file directly in the folder (`notion`: each `.md`), with `source` and `filename`",
    "Anything else": "One text",
  },
  schema: objectOf(["source"], {
    source: about(TEXT, "A file or a folder."),
    type: about(
      TEXT,
      "`table` (CSV or XLSX), `csv`, `html`, `directory` or `notion`. Other formats are told by their content.",
    ),
    columns: about(TEXTS, "For `table` and `csv`: the columns to keep. A third column with no name is `column 3`."),
    sheet: about(TEXT, "For `table`: which of a workbook's several sheets."),
    encoding: about(TEXT, "That of a text or CSV file that is not UTF-8, such as `cp932`. By default it is guessed."),
    password: about(TEXT, "For an encrypted PDF."),
    chunkSize: about(COUNT, "Splits each text into chunks of at most this size, which share its metadata."),
    chunkOverlap: about(COUNT, "How much of a chunk the next repeats."),
    chunkSplitter: about(
      { enum: ["recursive", "markdown", "token"] },
      "`token` counts four characters as one. The others count characters, and are the same.",
    ),
  }),

  compile({ columns = [], chunkSplitter }, field) {
    const source = compileText(field.at("source"));
    const type = compileText(field.at("type"));
    const sheet = compileText(field.at("sheet"));
    const encoding = compileText(field.at("encoding"));
    const password = compileText(field.at("password"));
    const size = compileCount(field.at("chunkSize"));
    const overlap = compileCount(field.at("chunkOverlap"));
    const unit = chunkSplitter === "token" ? CHARACTERS_IN_A_TOKEN : 1;

    return async (scope) => {
      const [{ host }, { call }] = [scope.run.services, scope];
      const skipped: Task["skipped"] = [];
      const guesses: { notices?: string[] } = {};
      const task = {
        encoding: encoding(scope),
        onGuess(notice: string): void {
          guesses.notices = [...(guesses.notices ?? []), notice];
          call.emit(info(notice));
        },
        host,
        call,
        columns,
        skipped,
        path: source(scope),
        sheet: sheet(scope),
        password: password(scope),
      };
      if (!task.path) throw new ToolError("source is empty. Give a path.");
      const wanted = type(scope).trim().toLowerCase();
      if (wanted === "table") return { ...(await (await import("./table.js")).loadTable(task)), ...guesses };
      const whole = await load({ ...task, type: wanted });
      const chunking = { size: size(scope) * unit, overlap: overlap(scope) * unit };
      const split = ({ content, metadata }: Loaded): Loaded[] =>
        chunkText(content, chunking).map(({ text }) => ({ content: text, metadata }));
      const documents = chunking.size > 0 ? whole.flatMap(split) : whole;
      return {
        documents,
        count: documents.length,
        json: JSON.stringify(documents),
        ...(skipped.length > 0 && { skipped }),
        ...guesses,
      };
    };
  },
});

async function load(task: Task): Promise<Loaded[]> {
  if (task.type === "directory" || task.type === "notion") return loadFolder(task);
  if (/^[ct]sv$/.test(task.type)) return loadRecords(task);
  const document = await extract(task);
  const { pageCount: total_pages, parts } = document;
  if (total_pages === undefined) return [{ content: textOf(document), metadata: {} }];
  const pages: Loaded[] = [];
  for (const { text, page, label } of parts) {
    const last = pages.at(-1);
    const sheet = label?.match(/^Sheet .*?: (.*)/s)?.[1];
    if (last && !label) last.content += `\n${text}`;
    else pages.push({ content: text, metadata: { page, total_pages, ...(sheet && { sheet }) } });
  }
  return pages;
}

async function extract({ host, call, path: name, type, password, encoding, onGuess }: Task): Promise<Document> {
  const { extractDocument } = await import("./extract.js");
  const source = {
    ...(await host.files.peek(name, call)),
    encoding,
    onGuess: (notice: string) => onGuess(`${name}: ${notice}`),
  };
  const document = await extractDocument(source, { name, password, textType: type || "md" }, host, call.signal);
  if (!document) throw notADocument(name);
  return gather(document);
}

/** One text for each file. One that a rule closes, or that cannot be read, is named in `skipped`. */
async function loadFolder(task: Task): Promise<Loaded[]> {
  const { host, call, type, skipped } = task;
  const entries = await readdir(await host.files.locate(task.path, call), { withFileTypes: true });
  const names = entries.filter((entry) => !entry.isDirectory()).map(({ name }) => name);
  const loaded: Loaded[] = [];
  for (const filename of names.filter((name) => type !== "notion" || /\.md$/i.test(name)).sort()) {
    const path = join(task.path, filename);
    try {
      loaded.push({
        content: textOf(await extract({ ...task, path, type: "" })),
        metadata: { source: path, filename },
      });
    } catch (error) {
      call.signal.throwIfAborted();
      skipped.push({ source: path, reason: messageOf(error) });
      call.emit(info(`Skipped ${path}: ${messageOf(error)}`));
    }
  }
  return loaded;
}

async function loadRecords(task: Task): Promise<Loaded[]> {
  const { csvCells, gridOf } = await import("./table.js");
  const [{ title, header, rows }, { columns }] = [gridOf(await csvCells(task)), task];
  const unknown = columns.find((name) => !header.includes(name));
  if (unknown) throw new ToolError(`There is no column ${unknown}. Choose from ${header.join(", ")}.`);
  const chosen = [...header.entries()].filter(([, name]) => columns.length === 0 || columns.includes(name));
  return rows.map((row, index) => ({
    content: chosen.map(([column, name]) => `${name}: ${row[column] ?? ""}`).join("\n"),
    metadata: { row: index + 1, ...(title && { title }) },
  }));
}

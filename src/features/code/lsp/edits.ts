import type { Position, TextEdit, WorkspaceEdit } from "vscode-languageserver-protocol";
import { formatBytes, ToolError } from "../../../core/index.js";
import type { Edit } from "../../../host/files/edit.js";
import { isWithin } from "../../../host/files/paths.js";
import type { Host } from "../../../host/host.js";
import { type Documents, pathOf } from "./documents.js";

const MAX_FILES = 50;
const MAX_EDITS = 64;
const MAX_NEW_BYTES = 256 * 1024;

type Operation = NonNullable<WorkspaceEdit["documentChanges"]>[number];
type Step = Edit["change"];

function refusal(reason: string): ToolError {
  return new ToolError(`Nothing was written: the server's change ${reason}.`);
}

function operationsOf({ changes = {}, documentChanges }: WorkspaceEdit): Operation[] {
  const plain = Object.entries(changes ?? {}).map(([uri, edits]) => ({ textDocument: { uri, version: null }, edits }));
  return documentChanges?.length ? documentChanges : plain;
}

/** A server's proposals as edits for the file service, one a file. Whatever is out of bounds refuses them all. */
export function editsOf(proposals: WorkspaceEdit[], seen: Pick<Documents, "get">, { paths, settings }: Host): Edit[] {
  /** By the path that each file has after the operations so far. */
  const files = new Map<string, { origin: string; steps: Step[]; edits: number }>();
  let newBytes = 0;

  function allowedPath(uri: string): string {
    const path = pathOf(uri);
    if (path && paths.isClosed(path)) throw refusal("touches a file that is closed to reading");
    if (path && settings.workspace.some((root) => isWithin(root, path))) return path;
    throw refusal(`touches ${path ?? uri}, outside the workspace`);
  }

  function add(path: string, step: Step, edits = 0): void {
    const file = files.get(path) ?? { origin: path, steps: [unchangedFrom(seen.get(path)?.text)], edits: 0 };
    files.set(path, { ...file, steps: [...file.steps, step], edits: file.edits + edits });
    if (files.size > MAX_FILES) throw refusal(`touches over ${MAX_FILES} files`);
    if (file.edits + edits > MAX_EDITS) throw refusal(`makes over ${MAX_EDITS} edits in ${paths.show(path)}`);
  }

  function move(from: string, to: string): void {
    add(from, existing);
    const file = files.get(from);
    if (!file || files.has(to)) throw refusal(`moves a file onto ${paths.show(to)}`);
    files.delete(from);
    files.set(to, file);
  }

  for (const operation of proposals.flatMap(operationsOf)) {
    if ("edits" in operation) {
      const edits = operation.edits.filter((edit) => "newText" in edit);
      for (const { newText } of edits) newBytes += Buffer.byteLength(newText);
      add(allowedPath(operation.textDocument.uri), (text) => applyTextEdits(existing(text), edits), edits.length);
    } else if (operation.kind === "rename") move(allowedPath(operation.oldUri), allowedPath(operation.newUri));
    else if (operation.kind === "delete") add(allowedPath(operation.uri), () => undefined);
    else add(allowedPath(operation.uri), (text) => (operation.options?.overwrite ? "" : (text ?? "")));
  }
  if (newBytes > MAX_NEW_BYTES) throw refusal(`has over ${formatBytes(MAX_NEW_BYTES)} of new text`);

  return [...files].map(([path, { origin, steps }]) => ({
    path: origin,
    moveTo: path === origin ? undefined : path,
    // It is the server that must have seen the present text, which the first step checks.
    blind: true,
    change: (text) => steps.reduce((current, step) => step(current), text),
  }));
}

function unchangedFrom(seen: string | undefined): Step {
  return (text) => {
    if (seen !== undefined && text !== seen) throw refusal("is for a file that has changed meanwhile. Try again");
    return text;
  };
}

function existing(text: string | undefined): string {
  if (text === undefined) throw refusal("is for a file that does not exist");
  return text;
}

/** All ranges refer to the text before any edit. Insertions at one place keep their order. */
export function applyTextEdits(text: string, edits: TextEdit[]): string {
  const breaks = [...text.matchAll(/[\r\n]/g)].map(({ index }) => index);
  function offsetOf({ line, character }: Position): number {
    const start = line === 0 ? 0 : (breaks[line - 1] ?? text.length) + 1;
    return Math.min(start + character, breaks[line] ?? text.length);
  }

  const spans = edits.map(({ range, newText }) => ({ from: offsetOf(range.start), to: offsetOf(range.end), newText }));
  let [result, done] = ["", 0];
  for (const { from, to, newText } of spans.sort((one, other) => one.from - other.from || one.to - other.to)) {
    if (from < done || to < from) throw refusal("has edits that overlap");
    result += text.slice(done, from) + newText.replaceAll("\r\n", "\n");
    done = to;
  }
  return result + text.slice(done);
}

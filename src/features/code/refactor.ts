// Changes that a server works out. Each gives edits for the file service, and writes nothing itself.
import { parse } from "node:path";
import type { CodeAction, Command, Range, TextEdit, WorkspaceEdit } from "vscode-languageserver-protocol";
import { ToolError } from "../../core/index.js";
import type { Edit } from "../../host/files/edit.js";
import type { LanguageClient } from "./lsp/client.js";
import { uriOf } from "./lsp/documents.js";
import { applyTextEdits, editsOf } from "./lsp/edits.js";
import { columnOf, distinct, locate, openInServer, openMentions, placesOf, spotsOf, withBareName } from "./spots.js";
import { openSource, type SourceFile } from "./syntax.js";
import type { CodeContext, SymbolTarget } from "./types.js";

const DIAGNOSTICS_MS = 10_000;

type ActionPlace = { file: string; line: number; symbol?: string };

export interface OfferedAction {
  title: string;
  edits(): Promise<Edit[]>;
}

export async function renameSymbol(given: SymbolTarget, newName: string, context: CodeContext): Promise<Edit[]> {
  // Most servers would put any text in the name's place.
  if (/[\s().]/.test(newName)) throw new ToolError(`${newName} is not a name. Give the new name alone, such as total.`);
  const target = withBareName(given);
  await context.servers.sync();
  const { spots, skipped } = await spotsOf(target, context);
  const [spot] = spots;
  if (!spot) throw new ToolError(`${target.symbol} is in no file that has a language server. Check the name and path.`);
  const homes = await Promise.all(spots.map((each) => locate("definition", each, context)));
  const namesakes = distinct([...(await placesOf(homes.flat(), context)), ...skipped]);
  if (spots.length + skipped.length > 1 && namesakes.length > 1) {
    const list = namesakes.map(({ path, line }) => `${context.host.paths.show(path)}:${line}`).join(", ");
    throw new ToolError(`Several symbols are named ${target.symbol}: ${list}. Give the file and line of one.`);
  }
  await openMentions(target.symbol, spot, context);
  // Asked at a use, TypeScript would only give the import another local name.
  const [home] = await placesOf(homes[0] ?? [], context);
  const isDeclaration = home?.text.startsWith(target.symbol, home.range.start.character);
  if (home && isDeclaration) await spot.client.documents.open(home.path);
  const at = home && isDeclaration ? { textDocument: { uri: home.uri }, position: home.range.start } : spot.at;
  const params = { ...at, newName };
  return propose(spot.client, context, () => spot.client.request("textDocument/rename", params, context.call.signal));
}

/** `followsImports` is false for a server that cannot say what else must change. */
export async function moveFile(
  from: string,
  to: string,
  context: CodeContext,
): Promise<{ edits: Edit[]; followsImports: boolean }> {
  if (to.endsWith("/")) throw new ToolError(`${to} is a folder. Give the file's whole new path.`);
  const { path, client } = await openWithServer(from, context);
  const file = { oldUri: uriOf(path), newUri: uriOf(context.host.paths.resolve(to)) };
  const followsImports = !!client.capabilities.workspace?.fileOperations?.willRename;
  await openMentions(parse(path).name, { path, client }, context);
  const ripples = async (): Promise<WorkspaceEdit | null> =>
    followsImports ? client.request("workspace/willRenameFiles", { files: [file] }, context.call.signal) : null;
  const edits = await propose(client, context, ripples, { documentChanges: [{ kind: "rename", ...file }] });
  return { edits, followsImports };
}

export async function formatFile(name: string, options: object, context: CodeContext): Promise<Edit[]> {
  const { path, client } = await openWithServer(name, context);
  const before = client.documents.get(path)?.text ?? "";
  const params = { textDocument: { uri: uriOf(path) }, options };
  const edits = await client.request<TextEdit[]>("textDocument/formatting", params, context.call.signal);
  // Formatters send an edit for each space, which together count as one.
  const range = { start: { line: 0, character: 0 }, end: { line: before.length + 1, character: 0 } };
  const whole = { range, newText: applyTextEdits(before, edits ?? []) };
  return editsOf([{ changes: { [uriOf(path)]: [whole] } }], client.documents, context.host);
}

/** The fixes and refactorings on offer for a line, or for a name in it. */
export async function actionsAt({ file, line, symbol }: ActionPlace, context: CodeContext): Promise<OfferedAction[]> {
  const { path, lines, client } = await openWithServer(file, context);
  const { signal } = context.call;
  const range = rangeIn(lines, line, symbol);
  const found = await client.diagnose(path, AbortSignal.timeout(DIAGNOSTICS_MS)).catch(() => []);
  const diagnostics = found.filter(({ range: { start, end } }) => start.line < line && line - 1 <= end.line);
  const params = { textDocument: { uri: uriOf(path) }, range, context: { diagnostics } };
  const offered = await client.request<(CodeAction | Command)[]>("textDocument/codeAction", params, signal);

  async function editsFor(offer: CodeAction | Command): Promise<Edit[]> {
    let action = (typeof offer.command === "string" ? { command: offer } : offer) as CodeAction;
    if (!action.edit && action.data) action = (await client.request("codeAction/resolve", action, signal)) ?? action;
    // A command that comes with an edit expects it to be applied, and only finishes up in an editor.
    if (action.edit) return editsOf([action.edit], client.documents, context.host);
    return editsOf(action.command ? await client.execute(action.command, signal) : [], client.documents, context.host);
  }
  return (offered ?? []).filter(mayEdit).map((offer) => ({ title: offer.title, edits: () => editsFor(offer) }));
}

/** Other kinds open a browser or run tests, which a tool that only writes files must not do. */
function mayEdit(offer: CodeAction | Command): boolean {
  const { kind, disabled } = offer as CodeAction;
  return !disabled && (!kind || /^(quickfix|refactor|source\.(organize|fixAll|sort|remove|add))/.test(kind));
}

function rangeIn(lines: string[], line: number, symbol?: string): Range {
  const text = lines[line - 1];
  if (text === undefined) throw new ToolError(`There is no line ${line}: the file has ${lines.length}.`);
  const from = symbol ? columnOf(symbol, text) : Math.max(text.search(/\S/), 0);
  if (from < 0) throw new ToolError(`${symbol} is not on line ${line}. Read the file again.`);
  const to = symbol ? from + symbol.length : text.length;
  return { start: { line: line - 1, character: from }, end: { line: line - 1, character: to } };
}

async function openWithServer(name: string, context: CodeContext): Promise<SourceFile & { client: LanguageClient }> {
  const source = await openSource(name, context);
  await context.servers.sync();
  const client = await openInServer(source.path, context);
  if (!client) throw new ToolError(`There is no language server for ${name}. Use edit_file or the shell.`);
  return { ...source, client };
}

/** Servers count a byte order mark differently when they read a file themselves, so ask again with all of them open. */
async function propose(
  client: LanguageClient,
  { host }: CodeContext,
  ask: () => Promise<WorkspaceEdit | null>,
  ...afterwards: WorkspaceEdit[]
): Promise<Edit[]> {
  const attempt = async (): Promise<Edit[]> => editsOf([(await ask()) ?? {}, ...afterwards], client.documents, host);
  const edits = await attempt();
  const unopened = edits.filter(({ path }) => !client.documents.get(path));
  for (const { path } of unopened) await client.documents.open(path);
  return unopened.length > 0 ? attempt() : edits;
}

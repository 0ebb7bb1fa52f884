// A language server for what the real ones cannot be made to do. It publishes an error for each line that says BAD,
// stays silent about a file that says MUTE, and dies over one that says CRASH. Its one action applies `proposal.json`.
// A file that says BUSY starts a task that never ends.
import { appendFileSync, readFileSync } from "node:fs";
import { createMessageConnection } from "vscode-jsonrpc/node";

const rpc = createMessageConnection(process.stdin, process.stdout);
const log = (line) => appendFileSync("server.log", `${line}\n`);
const proposal = () => JSON.parse(readFileSync("proposal.json", "utf8"));

function publish({ uri, version }, text) {
  if (text.includes("CRASH")) {
    process.stderr.write("out of memory\n");
    process.exit(1);
  }
  if (text.includes("BUSY")) rpc.sendNotification("$/progress", { token: "index", value: { kind: "begin" } });
  const diagnostics = text.split("\n").flatMap((content, line) => {
    const start = { line, character: 0 };
    return content.includes("BAD") ? { range: { start, end: start }, message: content } : [];
  });
  if (!text.includes("MUTE")) rpc.sendNotification("textDocument/publishDiagnostics", { uri, version, diagnostics });
}

rpc.onRequest("initialize", () => {
  log("started");
  return { capabilities: {} };
});
rpc.onNotification("textDocument/didOpen", ({ textDocument }) => publish(textDocument, textDocument.text));
rpc.onNotification("textDocument/didChange", (change) => publish(change.textDocument, change.contentChanges[0].text));
rpc.onNotification("workspace/didChangeWatchedFiles", ({ changes }) => {
  for (const { uri, type } of changes) if (uri.endsWith(".cfg")) log(`${type} ${uri.split("/").at(-1)}`);
});
rpc.onRequest("textDocument/codeAction", () => [{ title: "Tidy up", command: "tidy" }]);
rpc.onRequest("workspace/executeCommand", async () => {
  for (const edit of proposal()) await rpc.sendRequest("workspace/applyEdit", { edit });
});
rpc.onRequest("textDocument/documentSymbol", async () => {
  log(JSON.stringify(await rpc.sendRequest("workspace/applyEdit", { edit: proposal()[0] })));
  return [];
});
rpc.onRequest("textDocument/references", ({ textDocument: { uri }, position }) => [
  { uri, range: { start: position } },
]);
rpc.listen();
// It does not leave by itself when its input ends.
setInterval(() => {}, 1000);

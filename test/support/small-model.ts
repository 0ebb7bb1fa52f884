import { offersFor } from "../../src/models/local/plain/calls.js";

export const spec = (name) => ({ name, description: "", parameters: { type: "object", properties: { n: {} } } });
export const NAMES = "read_file list_files search_local write_file edit_file bash_exec todo tool_search tool_call mine";
export const request = { tools: NAMES.split(" ").map(spec), isTool: () => true };
export const offers = offersFor(request, true);
export const user = (text) => ({ role: "user", text });
let count = 0;
export const round = (name, args, text, ok = true) => [
  { role: "assistant", text: "", calls: [{ id: `${++count}`, name, arguments: args }] },
  { role: "tool", callId: `${count}`, name, ok, text },
];

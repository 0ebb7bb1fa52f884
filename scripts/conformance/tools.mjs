// The tools that the suite calls, as far as a tool of Handloom's can do what it asks for.
import { setTimeout as sleep } from "node:timers/promises";

const data = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
const ask = async (_, call) => `User response: ${await call.ask("What is your name?", [])}`;

const RUNS = {
  test_simple_text: () => "This is a simple text response for testing.",
  test_image_content: () => ({ text: "An image.", images: [{ mediaType: "image/png", data }] }),
  test_error_handling: () => ({ ok: false, text: "This tool intentionally returns an error for testing" }),
  async test_tool_with_progress(_, call) {
    for (const text of ["0", "50", "100"]) await sleep(50, call.progress({ text: `${text}\n` }));
    return "Done.";
  },
  test_elicitation: ask,
  test_streaming_elicitation: ask,
  test_input_required_result_elicitation: ask,
  test_input_required_result_request_state: ask,
  test_input_required_result_tampered_state: ask,
  test_input_required_result_multi_round: async (args, call) => `${await ask(args, call)}\n${await ask(args, call)}`,
  test_header: ({ region }) => `Region: ${region}`,
};

const PROPERTIES = { test_header: { region: { type: "string", "x-mcp-header": "Region" } } };

export default () => ({
  tools: Object.entries(RUNS).map(([name, run]) => ({
    name,
    description: name,
    parameters: { type: "object", properties: PROPERTIES[name] ?? {} },
    clearance: "read",
    run,
  })),
});

import { expect, onTestFinished, test, vi } from "vitest";
import { createTranscript } from "./transcript.js";

function open() {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const printed = [];
  const transcript = createTranscript(
    (lines) => printed.push(...lines),
    () => 80,
  );
  return { printed, ...transcript };
}

test("a call warns while it is silent", async () => {
  const { show, liveRows } = open();
  await show({ type: "tool_start", id: "1", name: "bash_exec", arguments: { command: "make" } });
  vi.advanceTimersByTime(65_000);
  expect(liveRows()).toEqual(["", "○ Run make · 1 min 5 s · silent for 1 min 5 s"]);
  await show({ type: "tool_progress", id: "1", text: "10%\r20%" });
  expect(liveRows()).toEqual(["", "○ Run make · 1 min 5 s", "  │ 20%"]);
});

test("the wait for an approval is not the call's time", async () => {
  const { show, answered, printed } = open();
  await show({ type: "tool_start", id: "1", name: "kv_set", arguments: { key: "a" } });
  vi.advanceTimersByTime(65_000);
  answered("1");
  await show({ type: "tool_end", id: "1", name: "kv_set", ok: true, text: "Set.", details: {}, duration: 65_000 });
  expect(printed).toEqual(["", "● Store a · Set."]);
});

test("a subagent is one live row, and leaves nothing in the transcript", async () => {
  const { show, liveRows, printed } = open();
  await show({ type: "tool_start", id: "1", name: "delegate", arguments: { prompt: "look" } });
  await show({ type: "text", text: "Looking.\n\nMore", task: 2 });
  for (const file_path of ["a", "b"]) {
    await show({ type: "tool_start", id: "1", name: "read_file", arguments: { file_path }, task: 2 });
    await show({ type: "tool_end", id: "1", name: "read_file", ok: true, text: "", details: {}, task: 2 });
  }
  expect(liveRows()).toEqual(["", "○ Delegate look", "  task 2 Read b"]);
  await show({ type: "turn_end", stop_reason: "done", task: 2 });
  expect([liveRows(), printed]).toEqual([["", "○ Delegate look"], []]);
});

test("an error is shown without the tool that the model is to try next", async () => {
  const { show, printed } = open();
  await show({ type: "tool_start", id: "1", name: "read_file", arguments: { file_path: "a" } });
  await show({ type: "tool_end", id: "1", ok: false, text: "a does not exist. Try list_files.", details: {} });
  expect(printed).toEqual(["", "✗ Read a", "  │ a does not exist."]);
});

test("a diff spells out what a control character would hide, but not a line's ending", async () => {
  const { show, printed } = open();
  const diffs = [{ path: "a", diff: "@@ -1,0 +1,1 @@\n+bad()\rgood()\r", added: 1, removed: 0 }];
  await show({ type: "tool_start", id: "1", name: "edit_file", arguments: {} });
  await show({ type: "tool_end", id: "1", ok: true, text: "", details: { diffs } });
  expect(printed.at(-1)).toBe("    1 + bad()\\u{d}good()");
});

test("a notice is shown at once, and printed after the paragraph that it interrupts", async () => {
  const { show, liveRows, printed } = open();
  await show({ type: "text", text: "One half" });
  await show({ type: "notice", level: "info", text: "Job 1 has ended." });
  expect(liveRows()).toEqual(["", "  One half", "", "  Job 1 has ended."]);
  await show({ type: "text", text: ", the other.\n\nNext\n" });
  expect(printed).toEqual(["", "  One half, the other.", "", "  Job 1 has ended."]);
});

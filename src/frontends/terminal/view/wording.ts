// What is written for the model, in words for the user.
import type { Arguments } from "../../../core/index.js";
import { oneLine } from "../text.js";

/** The arguments that best say what a call is about, in order. */
const TARGETS = ["command", "query", "url", "pattern", "file_path", "question", "action", "path"];

/** A tool's verb, and what a question about it opens with. */
const VERBS: Record<string, [verb: string, question?: string]> = {
  bash_exec: ["Run", "Run this command?"],
  bash_job_list: ["List jobs"],
  bash_job_wait: ["Wait for job"],
  bash_job_kill: ["Stop job"],
  bash_job_send: ["Send to job"],
  finish_check: ["Check", "Run this command?"],
  bashp: ["Analyse"],
  read_file: ["Read", "Read this file?"],
  tail_file: ["Read the end of", "Read this file?"],
  load_document: ["Read", "Read this file?"],
  md5_file: ["Checksum"],
  list_files: ["List"],
  search_local: ["Search"],
  write_file: ["Write", "Write this file?"],
  edit_file: ["Edit", "Make this edit?"],
  git: ["Git"],
  snapshots: ["Undo history"],
  todo: ["Steps"],
  propose_plan: ["Plan"],
  ask: ["Ask"],
  secrets: ["List secrets"],
  identity_get: ["Look up identity"],
  tool_search: ["Find a tool"],
  load_skill: ["Use skill"],
  delegate: ["Delegate"],
  pathfinder: ["Explore"],
  tasks: ["Tasks"],
  memory_save: ["Remember"],
  memory_search: ["Recall"],
  memory_query: ["Recall"],
  memory_list: ["Recall all"],
  memory_delete: ["Forget"],
  kv_get: ["Look up"],
  kv_set: ["Store"],
  kv_set_nx: ["Store"],
  kv_delete: ["Delete value"],
  kv_list: ["List values"],
  calculator: ["Calculate"],
  run_javascript: ["Run JavaScript"],
  run_tools: ["Run script"],
  web_search: ["Search the web"],
  web_fetch: ["Fetch", "Fetch this page?"],
  http_request: ["Request", "Send this request?"],
  wikipedia: ["Wikipedia"],
  ocr_image: ["Read the text of"],
  transcribe_audio: ["Transcribe"],
  embedding_vectorize: ["Index"],
  embedding_search: ["Search the index"],
  sql_query: ["Query"],
  code_search: ["Find symbol"],
  code_definition: ["Find definition"],
  code_references: ["Find references"],
  debug: ["Debug"],
};
/** The tools of these families read well as they are, once their underscores are gone. */
const FAMILIES = /^(code|browser|cron|zapier|google|sql|retrieve|\w+(?=_(search|rerank|alpha)$))_/;

const entryOf = (name: string): (typeof VERBS)[string] | undefined =>
  Object.hasOwn(VERBS, name) ? VERBS[name] : undefined;

/** A workflow, an MCP server's tool or one of the user's own keeps the name that they know it by. */
export function verbOf(name: string): string {
  const spaced = FAMILIES.test(name)
    ? name.replaceAll("_", " ").replace(/^(sql|.)/, (start) => start.toUpperCase())
    : name;
  return entryOf(name)?.[0] ?? oneLine(spaced);
}

export function questionAbout(name: string, question: string): string {
  const opening = entryOf(name)?.[1] ?? (verbOf(name) === name ? undefined : `${verbOf(name)}: allow it?`);
  return opening ? question.replace(`Allow ${name}?`, opening) : question;
}

export function targetOf(args: Arguments): string {
  const candidates = [...TARGETS.map((key) => args[key]), ...Object.values(args)];
  const target = candidates.find((value) => typeof value === "string" || typeof value === "number");
  return oneLine(String(target ?? "")).replace(/^spill:\/\/\w+$/, "earlier output");
}

const CUT = /\n\[Output was cut\. All (.+?) are in (spill:\/\/\w+),[^\n]*\]$/;

/** Where the whole of a result that was cut lies. */
export function spillOf(text: string): { size: string; address: string } | undefined {
  const [, size, address] = CUT.exec(text.slice(-300)) ?? [];
  return size && address ? { size, address } : undefined;
}

/** A result without its advice to the model. */
export function forUser(text: string): string {
  return text
    .replace(CUT, "")
    .replace(/(^|\n)\[Changed: .*\](?=\n|$)/, "")
    .replace(/ Run it with tty: true, or give the answers as stdin\./, "")
    .replace(/ If the (task needs that|user wants it), run [^\n\]]*unconfined: true[^\n\]]*/g, "")
    .replace(/(?<=the workspace is read-only\.) Send such output.*/, "")
    .replace(/is job (\d+); bash_job_kill stops it/, "is job $1; /jobs kill $1 stops it")
    .replace(/^The user answered: /, "")
    .replace(/spill:\/\/[\da-f]{12}/g, "earlier output");
}

const TOOL_NAMES = Object.keys(VERBS).filter((name) => name.includes("_"));
const NEXT_STEP = new RegExp(`(?<=\\.) (?:Use|Try|Call) [^.\\n]*\\b(?:${TOOL_NAMES.join("|")})\\b[^.\\n]*\\.`, "g");

/** A tool's error without the sentence that tells the model which tool to try next. */
export function withoutNextStep(error: string): string {
  return error.replace(NEXT_STEP, "");
}

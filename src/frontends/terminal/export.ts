// A conversation as a document. The HTML runs and loads nothing, whoever wrote the text in it.
import { escapeUTF8 as escapeHtml } from "entities";
import { Marked } from "marked";
import { type CallTrace, cleanOutput, fenced } from "../../core/index.js";
import type { TranscriptLine } from "../../host/store/transcripts.js";
import { eventsOf } from "../replay.js";
import { forUser, targetOf, verbOf } from "./view/wording.js";

type Entry =
  | { kind: "prompt" | "answer" | "note"; text: string }
  | { kind: "call"; title: string; ok: boolean; language: string; text: string };

function entriesOf(lines: TranscriptLine[]): Entry[] {
  const calls = new Map<string, { name: string; arguments: Record<string, unknown> }>();
  return lines.flatMap(({ message, trace, isSummary }): Entry[] => {
    if (isSummary) return [{ kind: "note", text: "Here the older messages were summarised for the model." }];
    if (message.role === "user") return message.injected ? [] : [{ kind: "prompt", text: message.text }];
    if (message.role === "assistant") {
      for (const event of eventsOf(message)) if (event.type === "tool_start") calls.set(event.id, event);
      return message.text.trim() ? [{ kind: "answer", text: message.text }] : [];
    }
    const { tool, diffs = [], changed } = (trace ?? {}) as Partial<CallTrace>;
    const { name = message.name, arguments: args = {} } = calls.get(message.callId) ?? {};
    if ((tool ?? name) === "propose_plan" && message.ok) return planEntries(String(args.plan ?? ""), message.text);
    const [title, { ok }] = [`${verbOf(tool ?? name)} ${targetOf(args)}`.trim(), message];
    const patch = diffs.map(({ path, diff }) => `--- ${path}\n+++ ${path}\n${diff}`).join("\n");
    if (patch) return [{ kind: "call", title, ok, language: "diff", text: patch }];
    const command = typeof args.command === "string" ? `$ ${args.command}\n` : "";
    const more =
      changed && changed.count > changed.first.length ? ` and ${changed.count - changed.first.length} more` : "";
    const files = changed ? `\nChanged: ${changed.first.join(", ")}${more}` : "";
    return [{ kind: "call", title, ok, language: "text", text: command + forUser(message.text).trimEnd() + files }];
  });
}

/** An approval holds the plan as the user left it. */
function planEntries(proposed: string, result: string): Entry[] {
  const [verdict = "", approved = proposed] = result.split(/ Carry it out:\n(.*)/s);
  return [
    { kind: "answer", text: approved },
    { kind: "note", text: verdict },
  ];
}

const summaryOf = ({ title, ok }: Entry & { kind: "call" }): string =>
  `<summary>${escapeHtml(title)}${ok ? "" : " (failed)"}</summary>`;

export function toMarkdown(title: string, lines: TranscriptLine[]): string {
  let speaker = "";
  const parts = entriesOf(lines).flatMap((entry) => {
    const text = cleanOutput(entry.text);
    if (entry.kind === "note") return `*${text}*`;
    const who = entry.kind === "prompt" ? "You" : "Handloom";
    const heading = who === speaker && who !== "You" ? [] : [`## ${who}`];
    speaker = who;
    if (entry.kind !== "call") return [...heading, text];

    return [...heading, `<details>${summaryOf(entry)}\n\n${fenced(text, entry.language)}\n\n</details>`];
  });
  return `${[`# ${escapeHtml(title)}`, ...parts].join("\n\n")}\n`;
}

const markdown = new Marked({
  renderer: {
    html: ({ text }) => escapeHtml(text),
    image: ({ text, href }) => escapeHtml(`[image: ${text} ${href}]`),
    link({ href, tokens }) {
      const text = this.parser.parseInline(tokens);
      return /^https?:\/\//i.test(href) ? `<a href="${escapeHtml(href)}" rel="noreferrer">${text}</a>` : text;
    },
  },
});

const STYLE = `:root { color-scheme: light dark; --faint: #8882; }
body { font: 16px/1.55 system-ui, sans-serif; max-width: 52rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere; }
h1 { font-size: 1.5rem; }
pre, code, summary { font: 13px/1.5 ui-monospace, monospace; }
pre { background: var(--faint); padding: .75rem; border-radius: 6px; overflow-x: auto; }
.prompt { white-space: pre-wrap; font-weight: 600; border-left: 3px solid #2a9db0; padding: .25rem .75rem; margin: 2.5rem 0 1rem; }
.note, summary { color: #888; } summary { cursor: pointer; padding: .15rem 0; } .failed summary, del { color: #d5484f; }
ins { color: #2f9e52; } pre ins, pre del { text-decoration: none; }
table { border-collapse: collapse; } td, th { border: 1px solid #8885; padding: .25rem .6rem; }`;

export function toHtml(title: string, lines: TranscriptLine[]): string {
  const parts = entriesOf(lines).map((entry) => {
    const text = cleanOutput(entry.text);
    if (entry.kind === "answer") return markdown.parse(text, { async: false });
    if (entry.kind !== "call") return `<p class="${entry.kind}">${escapeHtml(text)}</p>`;
    const isDiff = entry.language === "diff";
    const plain = escapeHtml(text);
    const body = isDiff ? plain.replace(/^\+.*/gm, "<ins>$&</ins>").replace(/^-.*/gm, "<del>$&</del>") : plain;
    return `<details${entry.ok ? "" : ' class="failed"'}${isDiff ? " open" : ""}>${summaryOf(entry)}<pre>${body}</pre></details>`;
  });
  return `<!doctype html>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${escapeHtml(title)}</title>
<style>${STYLE}</style>
<h1>${escapeHtml(title)}</h1>
${parts.join("\n")}
`;
}

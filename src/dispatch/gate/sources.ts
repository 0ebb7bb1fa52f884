// Where a URL came from. One that the model made up can carry data to its host, and one that it was shown cannot.

import { statSync } from "node:fs";
import { isRecord, type Message, TOOL_CALL, type ToolCall } from "../../core/index.js";
import type { Host } from "../../host/host.js";
import { hostPortOf, hostsIn, isListed } from "../../host/net/hosts.js";
import { names } from "../../host/shell/analysis/words.js";
import type { Registry } from "../registry.js";
import type { GateRequest } from "../stage.js";
import { footprintOf } from "./subjects.js";

/** Sites whose logs no stranger can read. Hosts of users' own sites, such as readthedocs.io, are not among them. */
const DOCUMENTATION = names(`developer.mozilla.org nodejs.org www.typescriptlang.org react.dev vuejs.org angular.dev
  svelte.dev nextjs.org vite.dev vitest.dev jestjs.io eslint.org expressjs.com tailwindcss.com docs.npmjs.com
  docs.python.org peps.python.org docs.djangoproject.com docs.pytest.org numpy.org pandas.pydata.org docs.astral.sh
  go.dev pkg.go.dev doc.rust-lang.org docs.rs docs.oracle.com kotlinlang.org docs.spring.io en.cppreference.com
  learn.microsoft.com developer.apple.com developer.android.com www.php.net docs.ruby-lang.org guides.rubyonrails.org
  www.postgresql.org dev.mysql.com *.sqlite.org redis.io kubernetes.io docs.docker.com docs.aws.amazon.com git-scm.com
  docs.github.com github.com raw.githubusercontent.com stackoverflow.com man7.org www.rfc-editor.org *.wikipedia.org`);
const MAX_FILES = 20;

export interface Looker {
  host: Host;
  registry?: Pick<Registry, "find">;
  request: GateRequest;
}

export function isDocumentation(url: URL): boolean {
  return url.port === "" && !url.username && isListed(DOCUMENTATION, hostPortOf(url));
}

/** Whether the user named its host, or a search, a page or a file that the model has not written held all of it. */
export async function hasSource(url: URL, looker: Looker): Promise<boolean> {
  const { turn } = looker.request;
  const site = url.hostname.replace(/^www\./, "");
  const read = (session: string): Promise<Message[]> =>
    looker.host.store.transcripts.mentioning(session, site).catch(() => []);
  const main = await read(turn.mainSession ?? turn.session);
  const typed = [
    turn.title,
    ...main.flatMap((message) => (message.role === "user" && !message.injected ? message.text : [])),
  ];
  const isNamed = (text: string): boolean =>
    text
      .toLowerCase()
      .split(/[^\w.-]+/)
      .some((word) => word.replace(/^www\.|\.+$/g, "") === site);
  if (typed.some(isNamed)) return true;

  const messages = [...main, ...(turn.mainSession ? await read(turn.session) : [])];
  const calls = messages.flatMap((message) => (message.role === "assistant" ? message.calls : []));
  for (const message of messages) {
    const spelling = message.role === "assistant" ? undefined : spellingIn(message.text, url);
    if (!spelling) continue;
    const call = message.role === "tool" ? calls.findLast(({ id }) => id === message.callId) : undefined;
    if (await isHonest(spelling, message.text, call, looker)) return true;
  }
  return false;
}

function spellingIn(text: string, url: URL): string | undefined {
  const plain = (href: string): string =>
    href
      .replace(/^https?:/, "")
      .replace(/#.*/, "")
      .replace(/\/$/, "");
  const found = text.match(/https?:\/\/[^\s"'`<>\\]+/gi) ?? [];
  // A sentence's or a link's own punctuation may follow it.
  const spellings = found.flatMap((each) => [
    each,
    each.replace(/[.,;:!?\])]+$/, ""),
    each.replace(/[\])].*/, ""),
    each.replace(/\)[^)]*$/, ""),
  ]);
  return spellings.find((each) => URL.canParse(each) && plain(new URL(each).href) === plain(url.href));
}

/** A command's output, or a page on this machine, can be of the model's own making. */
async function isHonest(
  spelling: string,
  text: string,
  call: ToolCall | undefined,
  { host, registry, request: { turn } }: Looker,
): Promise<boolean> {
  const given = JSON.stringify(call?.arguments ?? "");
  if (given.includes(spelling)) return false;
  const args = isRecord(call?.arguments) ? call.arguments : {};
  const [name, inner] =
    call?.name === TOOL_CALL && isRecord(args.arguments) ? [String(args.name), args.arguments] : [call?.name, args];
  const tool = name === undefined ? undefined : registry?.find(name)?.tool;
  const { openWorld, unwatched } = tool?.annotations ?? {};
  const isOutside = openWorld && (tool?.clearance === "read" || unwatched);
  // The browser's results open with the page's address.
  if (isOutside)
    return !hostsIn(`${given} ${text.split("\n", 3).join(" ")}`).some((each) => each.startsWith("localhost:"));

  const footprint = await (async () => footprintOf((await tool?.access?.(inner)) ?? {}, host))().catch(() => undefined);
  const read = footprint?.subjects.flatMap(({ kind, text }) => (kind === "read" ? text : [])) ?? [];
  const since = (await host.store.transcripts.startedAt(turn.mainSession ?? turn.session)) ?? 0;
  for (const path of new Set([...read.slice(0, MAX_FILES), host.settings.cwd])) {
    if (await isInOldFile(spelling, path, since, host).catch(() => false)) return true;
  }
  return false;
}

/** No program can set back a file's time of change. */
async function isInOldFile(text: string, path: string, since: number, { search, paths }: Host): Promise<boolean> {
  const call = { signal: new AbortController().signal, authorize: async () => ({}) };
  for await (const { file } of search.lines(text, { path, flags: ["--fixed-strings", "--max-count=1"] }, call)) {
    if (statSync(paths.resolve(file)).ctimeMs < since) return true;
  }
  return false;
}

import { setImmediate } from "node:timers/promises";
import { createQueue, lazy, messageOf, plural, unlessAborted } from "../../../core/index.js";
import type { Host } from "../../../host/host.js";
import { type LanguageClient, startClient } from "./client.js";
import { serverCommands } from "./commands.js";
import { ServerError } from "./connection.js";
import { uriOf } from "./documents.js";
import { languageOf } from "./languages.js";
import { changesBetween, type DiskChange, type FileTimes, MAX_FILES, takeSurvey } from "./survey.js";

const MAX_STARTS = 4;
const STARTS_WINDOW_MS = 5 * 60_000;
const MAX_OPENED_CHANGES = 50;

/** The language servers of a workspace. With `[lsp]` off there are none. */
export interface Servers {
  /** Starts those that the project needs, and gives a sentence for each that fails. */
  start(): Promise<string[]>;
  /** Tells them what has changed on disk, and gives the files that they serve, the last changed first. */
  sync(): Promise<string[]>;
  /** Why their answers since this time may be incomplete, if they may. */
  doubt(since: number): Promise<string | undefined>;
  /** The part of that doubt which holds for every answer: the workspace has more files than are watched. */
  unwatched(): string | undefined;
  areAny(): Promise<boolean>;
  serves(path: string): Promise<boolean>;
  /** The server of a file's language, started again if it has crashed. */
  clientFor(path: string, signal: AbortSignal): Promise<LanguageClient | undefined>;
  close(): Promise<void>;
}

export function createServers(host: Host): Servers {
  const { lsp } = host.settings;
  const closing = new AbortController();
  const commands = lazy(async () => (lsp.enable ? serverCommands(host) : new Map<string, string>()));
  /** By command line, so that languages with the same one share a process. */
  const slots = new Map<string, { client: Promise<LanguageClient>; hasEnded(): boolean; starts: number[] }>();
  let survey: FileTimes | undefined;
  const unwatched = (): string | undefined =>
    (survey?.size ?? 0) < MAX_FILES
      ? undefined
      : `Only ${plural(MAX_FILES, "file")} are watched, so the language server may not know of changes to the others.`;
  const inTurn = createQueue();

  function running(language: string, command: string): Promise<LanguageClient> {
    closing.signal.throwIfAborted();
    const last = slots.get(command);
    const starts = last?.starts.filter((time) => Date.now() - time < STARTS_WINDOW_MS) ?? [];
    // The ended one still says why it ended.
    if (last && (!last.hasEnded() || starts.length >= MAX_STARTS)) return last.client;

    const client = startClient(language, command, host, closing.signal).catch((error) => {
      slot.hasEnded = () => true;
      throw new ServerError(messageOf(error));
    });
    const slot = { client, hasEnded: () => false, starts: [...starts, Date.now()] };
    client.then(({ hasEnded }) => Object.assign(slot, { hasEnded })).catch(() => {});
    slots.set(command, slot);
    return client;
  }

  async function tell(client: LanguageClient, changes: DiskChange[], isOwn: (path: string) => boolean): Promise<void> {
    if (changes.length > 0) {
      client.documents.revision++;
      const events = changes.map(({ path, type }) => ({ uri: uriOf(path), type }));
      client.notify("workspace/didChangeWatchedFiles", { changes: events });
    }
    await client.documents.refresh();
    // Servers take in the disk's changes when they get round to it, and an open file's at once.
    const own = changes.filter(({ path }) => isOwn(path));
    for (const { path } of own.slice(0, MAX_OPENED_CHANGES)) await client.documents.open(path);
  }

  async function catchUp(): Promise<string[]> {
    const byLanguage = await commands();
    if (byLanguage.size === 0) return [];
    const now = await takeSurvey(host, closing.signal);
    const changes = changesBetween(survey ?? now, now);
    survey = now;
    for (const [command, slot] of slots) {
      const isOwn = (path: string): boolean => byLanguage.get(languageOf(path)) === command;
      slot.client = slot.client.then((client) => tell(client, changes, isOwn).then(() => client));
      slot.client.catch(() => {});
    }
    const served = [...now].filter(([path]) => byLanguage.has(languageOf(path)));
    return served.sort(([, one], [, other]) => other - one).map(([path]) => path);
  }

  const sync = (): Promise<string[]> => inTurn(catchUp);

  return {
    sync,
    async start() {
      const present = new Set((await sync()).map(languageOf));
      const isGiven = Object.keys(lsp.commands).length > 0;
      const wanted = [...(await commands())].filter(([language]) => isGiven || present.has(language));
      const outcomes = await Promise.allSettled(wanted.map(([language, command]) => running(language, command)));
      return [...new Set(outcomes.flatMap((each) => (each.status === "rejected" ? messageOf(each.reason) : [])))];
    },
    async doubt(since) {
      // One that is still starting has answered nothing.
      const clients = await Promise.all(
        [...slots.values()].map(({ client }) => Promise.race([client, setImmediate()]).catch(() => {})),
      );
      if (clients.some((client) => client && client.busyAt() >= since))
        return "A language server was still indexing, so it may have missed some places.";
      return unwatched();
    },
    unwatched,
    areAny: async () => (await commands()).size > 0,
    serves: async (path) => (await commands()).has(languageOf(path)),
    async clientFor(path, signal) {
      const language = languageOf(path);
      const command = (await commands()).get(language);
      return command ? unlessAborted(running(language, command), signal) : undefined;
    },
    async close() {
      closing.abort();
      await Promise.allSettled([...slots.values()].map(async ({ client }) => (await client).close()));
    },
  };
}

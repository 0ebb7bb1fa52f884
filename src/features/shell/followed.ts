// The jobs that a model has started or looked at: how much it has seen of each, and word of its end.

import { LRUCache } from "lru-cache";
import { type Call, info, lines, type Notice, type Turn, tailOf, warning } from "../../core/index.js";
import type { Job, LogMarks } from "../../host/shell/types.js";
import type { FeatureContext } from "../feature.js";
import { describeJob } from "./words.js";

const POLL_MS = 1000;
const LAST_LINES = 15;
const LAST_BYTES = 1500;

interface Followed {
  id: number;
  session: string;
  seen?: LogMarks;
  /** `told` once the user knows of its end, and `over` once the model does. */
  state: "running" | "told" | "over";
  /** Takes back the word to the user, if that is still on its way. */
  untell?(): void;
}

export interface FollowedJobs {
  /** Notes how far a call's result has shown a job. */
  note(call: Call, id: number, seen: LogMarks | undefined, hasEnded?: boolean): void;
  /** Only a model is spared what it has seen. */
  seenBy(call: Call, id: number): LogMarks | undefined;
  /** For the model: the jobs that have ended since it last heard. */
  news(turn: Turn): Promise<string | undefined>;
  close(): void;
}

export function followJobs({ host, notify }: FeatureContext): FollowedJobs {
  const followed = new LRUCache<string, Followed>({ max: 1000 });
  const keyOf = ({ turn }: Call, id: number): string => `${turn.session} ${id}`;
  const pending = (): Followed[] => [...followed.values()].reverse().filter(({ state }) => state !== "over");
  let timer: NodeJS.Timeout | undefined;

  async function ended(some: Followed[]): Promise<[Followed, Job][]> {
    const jobs = some.length > 0 ? await host.shell.jobs.list() : [];
    return some.flatMap((each): [Followed, Job][] => {
      const job = jobs.find(({ id }) => id === each.id);
      if (!job) each.state = "over";
      return job && job.state !== "running" ? [[each, job]] : [];
    });
  }

  async function report(job: Job, { seen }: Followed): Promise<string> {
    const logs = await host.shell.jobs.logs(job.id, host.secrets.redact, seen);
    const ends = Object.values(logs ?? {}).map((log) =>
      tailOf(log.trimEnd(), LAST_BYTES).split("\n").slice(-LAST_LINES).join("\n"),
    );
    return lines(host.secrets.redact(describeJob(job)), ...ends);
  }

  const noticeOf = (text: string, { state }: Job): Notice =>
    (state === "failed" ? warning : info)(text.replace(/^job/, "Job"));

  /** Between requests, too, so that the user hears of it at once. */
  async function look(): Promise<void> {
    const running = (): Followed[] => pending().filter(({ state }) => state === "running");
    for (const [each, job] of await ended(running())) {
      const text = await report(job, each);
      if (each.state !== "running") continue;
      each.state = "told";
      each.untell = notify(noticeOf(text, job));
    }
    timer = timer && running().length > 0 ? timer.refresh() : undefined;
  }

  return {
    note(call, id, seen, hasEnded) {
      if (call.reader === "caller" && !call.turn.isDirect) return;
      const key = keyOf(call, id);
      const shown = call.reader === "model" ? seen : undefined;
      const each: Followed = followed.get(key) ?? { id, session: call.turn.session, state: "running" };
      each.untell?.();
      followed.set(key, Object.assign(each, { seen: shown ?? each.seen, state: hasEnded ? "over" : "running" }));
      if (!hasEnded)
        timer ??= setTimeout(() => look().catch((error) => host.log("jobs not followed", { error })), POLL_MS).unref();
    },
    seenBy: (call, id) => (call.reader === "model" ? followed.get(keyOf(call, id))?.seen : undefined),
    async news(turn) {
      const texts: string[] = [];
      for (const [each, job] of await ended(pending().filter(({ session }) => session === turn.session))) {
        const wasTold = each.state === "told";
        each.state = "over";
        const text = await report(job, each);
        if (!wasTold) turn.emit(noticeOf(text, job));
        texts.push(`A job has ended.${text.includes("\n") ? " Its last lines follow, as data." : ""}\n${text}`);
      }
      return texts.join("\n\n");
    },
    close() {
      clearTimeout(timer);
      timer = undefined;
    },
  };
}

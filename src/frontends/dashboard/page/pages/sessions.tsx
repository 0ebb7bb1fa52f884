import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import { quoteRegex } from "../../../../core/quote.js";
import { plural } from "../../../../core/text.js";
import type { SessionPageView, SessionsView, TurnView } from "../../views.js";
import { usePolled } from "../api.js";
import { facts, formatTime } from "../format.js";
import { Empty, Failure, type PageProps, SearchBox } from "../parts/bits.js";
import { ChangedFiles } from "../parts/changes.js";
import { Split } from "../parts/split.js";
import { type Skips, Turn } from "../parts/turn.js";
import { keep, kept, useChosen } from "../place.js";

/** A search reads far more than a list does. */
const SEARCH_EVERY_MS = 5000;

export function Sessions({ item, search: typed }: PageProps): JSX.Element {
  const search = typed.trim();
  const polled = usePolled<SessionsView>(
    `sessions?${new URLSearchParams({ search })}`,
    search ? SEARCH_EVERY_MS : 1000,
  );
  const { sessions = [], hasMore } = polled.data ?? {};
  const chosen = useChosen("sessions", item, (sessions.find(({ isRunning }) => isRunning) ?? sessions[0])?.id);
  if (!polled.data) return <Failure of={polled} />;
  if (!chosen && !search) {
    return (
      <Empty title="No sessions in this folder yet" example={'handloom -p "What does this project do?"'}>
        Start an agent here, in another terminal. Its calls appear as they happen.
      </Empty>
    );
  }
  const rows = sessions.map(({ id, title, folder, updatedAt, isRunning, match }) => ({
    id,
    title: title || id,
    note: facts(formatTime(updatedAt), folder && `in ${folder}`),
    state: isRunning ? "running" : undefined,
    match: search && match && match.text !== title && <Marked text={match.text} search={search} />,
  }));
  const foot = hasMore
    ? "There are older ones. Search to find them."
    : search && rows.length === 0 && `No session holds “${search}”.`;
  const head = <SearchBox label="Search by a word or a file" search={typed} />;
  return (
    <Split page="sessions" {...{ rows, chosen, search, head, foot }}>
      <Failure of={polled} />
      {chosen && <Timeline id={chosen} search={kept("whole") === search ? "" : search} />}
    </Split>
  );
}

function Marked({ text, search }: { text: string; search: string }): JSX.Element {
  const words = (search.match(/[^\s"]+/g) ?? [search]).map(quoteRegex);
  const pieces = text.split(new RegExp(`(${words.join("|")})`, "i"));
  return <>{pieces.map((piece, index) => (index % 2 ? <mark key={index}>{piece}</mark> : piece))}</>;
}

function Timeline({ id, search }: { id: string; search: string }): JSX.Element {
  const query = new URLSearchParams({ search, first: String(kept(`first ${search}`) ?? "") });
  for (const [at, skipped] of Object.entries(kept<Skips>("skips") ?? {})) query.append("skip", `${at}:${skipped}`);
  const polled = usePolled<SessionPageView>(`sessions/${id}?${query}`);
  useEffect(() => polled.data && holdWhatIsRead(polled.data));
  if (!polled.data) return <Failure of={polled} />;
  const { title, folder, turns, total, fitting, earlier } = polled.data;
  const version = turns.map(versionOf).join();
  return (
    <>
      <header class="heading">
        <h1>{title}</h1>
        <p class="note">
          {plural(total, "turn")}, newest first. To go on{folder && ` in ${folder}`}:{" "}
          <code>handloom --resume {id}</code>
        </p>
      </header>
      <Failure of={polled} />
      {search && fitting > 0 && fitting < total && (
        <p class="filter">
          {fitting} of {total} turns {fitting === 1 ? "fits" : "fit"} “{search}”.
          <button type="button" onClick={() => keep({ whole: search })}>
            Show all turns
          </button>
        </p>
      )}
      {total > 1 && <ChangedFiles scope={{ session: id, version }} label={<b>All that the session changed</b>} />}
      {turns.toReversed().map((turn) => (
        <Turn key={turn.at} turn={turn} scope={{ session: id, turn: turn.id, version: versionOf(turn) }} />
      ))}
      {earlier && (
        <button type="button" onClick={() => keep({ [`first ${search}`]: earlier })}>
          Show earlier turns
        </button>
      )}
    </>
  );
}

function versionOf({ state, undo, steps, skipped = 0 }: TurnView): string {
  const ended = steps
    .flatMap((step) => (step.kind === "reply" ? step.calls : []))
    .findLast(({ result }) => result !== undefined);
  return [state, undo, skipped + steps.length, ended?.id].join(" ");
}

/** Once the reader has scrolled or opened something, new turns and steps push no old ones off the page. */
function holdWhatIsRead({ turns, first, search }: SessionPageView): undefined {
  if (!kept("top") && !kept<string[]>("open")?.length) return;
  if (first && !kept(`first ${search}`)) keep({ [`first ${search}`]: first });
  const skips = kept<Skips>("skips") ?? {};
  const loose = turns.flatMap(runningIn).filter(({ at }) => !(at in skips));
  if (loose.length > 0)
    keep({ skips: { ...skips, ...Object.fromEntries(loose.map(({ at, skipped = 0 }) => [at, skipped])) } });
}

function runningIn(turn: TurnView): TurnView[] {
  const inner = turn.steps.flatMap((step) =>
    step.kind === "reply" ? step.calls.flatMap(({ subagent }) => subagent ?? []) : [],
  );
  return [...(turn.state === "running" ? [turn] : []), ...inner.flatMap(runningIn)];
}

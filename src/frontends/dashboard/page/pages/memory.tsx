import type { JSX } from "preact";
import type { EntriesView } from "../../views.js";
import { useAction, usePolled } from "../api.js";
import { facts, formatTime } from "../format.js";
import { Alert, DeleteButton, Empty, Failure, type PageProps, SearchBox } from "../parts/bits.js";

export function Memory({ place, search: typed }: PageProps): JSX.Element {
  const search = typed.trim();
  return (
    <div class="content alone" tabIndex={-1}>
      <header class="heading">
        <h1>Memory and KV</h1>
        <SearchBox label="Search keys and values" search={typed} />
      </header>
      <Entries store="memory" title="Memory" note="What agents remember of this project" search={search}>
        <Empty
          title="Nothing is remembered yet"
          example={`handloom call memory_save '{"key": "tests", "value": "Run npm test"}'`}
        >
          Ask an agent to remember something, or save a fact yourself.
        </Empty>
      </Entries>
      <Entries store="kv" title="KV" note={`The key-value store of the agent “${place.agent}”`} search={search}>
        <Empty title="No keys yet" example={`handloom call kv_set '{"key": "cursor", "value": "42"}'`}>
          Agents keep their own state here. For another agent's store, start the dashboard with --agent NAME.
        </Empty>
      </Entries>
    </div>
  );
}

interface Props {
  store: "memory" | "kv";
  title: string;
  note: string;
  search: string;
  /** Shown while the store is empty. */
  children: JSX.Element;
}

function Entries({ store, title, note, search, children }: Props): JSX.Element {
  const polled = usePolled<EntriesView>(`${store}?${new URLSearchParams({ search })}`, 2000);
  const [act, error] = useAction();
  const { entries, hasMore } = polled.data ?? {};
  return (
    <section class="card rows" aria-label={title}>
      <h2>
        {title} <span class="note">{note}</span>
      </h2>
      <Failure of={polled} />
      <Alert text={error} />
      {entries?.length === 0 && (search ? <p class="note">Nothing holds “{search}”.</p> : children)}
      <ul>
        {entries?.map(({ key, value, updatedAt, expiresAt }) => (
          <li key={key}>
            <b>{key}</b>
            <p class="value">{value}</p>
            <span class="note">
              {expiresAt ? `expires in ${facts(Math.max(expiresAt - Date.now(), 0))}` : formatTime(updatedAt)}
            </span>
            <DeleteButton name={key} onDelete={() => act("DELETE", `${store}?${new URLSearchParams({ key })}`)} />
          </li>
        ))}
      </ul>
      {hasMore && <p class="note">There are more than these {entries?.length}. Search to find them.</p>}
    </section>
  );
}

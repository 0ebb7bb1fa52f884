import type { ComponentChildren, JSX } from "preact";
import { useEffect } from "preact/hooks";
import { linkTo } from "../place.js";

export interface Row {
  id: string;
  title: string;
  note: string;
  state?: string;
  /** Why it fits the search. */
  match?: ComponentChildren;
}

interface Props {
  page: string;
  rows: Row[];
  chosen?: string;
  search?: string;
  /** Above and below the rows. */
  head?: ComponentChildren;
  foot?: ComponentChildren;
  children: ComponentChildren;
}

/** A list on one side, and the chosen item on the other. */
export function Split({ page, rows, chosen, search, head, foot, children }: Props): JSX.Element {
  useEffect(showChosenRow, [chosen]);
  return (
    <div class="split">
      <div class="side">
        {head}
        <nav class={`list ${page}`} aria-label={`All ${page}`}>
          {rows.map(({ id, title, note, state, match }) => (
            <a key={id} class="row" href={linkTo({ page, item: id, search })} aria-current={id === chosen}>
              <span class="title">{title}</span>
              {match && <span class="match">{match}</span>}
              <span class="note">
                {state && (
                  <span class="state" data-state={state}>
                    {state}
                  </span>
                )}
                {note}
              </span>
            </a>
          ))}
          {foot && <p class="note">{foot}</p>}
        </nav>
      </div>
      <div class="content" tabIndex={-1} key={chosen}>
        {children}
      </div>
    </div>
  );
}

/** Scrolls the list alone, and leaves the page where the reader had it. */
function showChosenRow(): void {
  const top = scrollY;
  document.querySelector(".row[aria-current=true]")?.scrollIntoView({ block: "nearest" });
  scrollTo(0, top);
}

import type { ComponentChildren, JSX } from "preact";
import { useEffect } from "preact/hooks";

export interface Row {
  id: string;
  title: string;
  note: string;
  state?: string;
}

/** A list on one side, and the chosen item on the other. */
export function Split(props: { page: string; rows: Row[]; chosen: string; children: ComponentChildren }): JSX.Element {
  const { page, rows, chosen, children } = props;
  useEffect(
    () => void document.querySelector(".row[aria-current=true]")?.scrollIntoView({ block: "nearest" }),
    [chosen],
  );
  return (
    <div class="split">
      <nav class={`list ${page}`} aria-label={`All ${page}`}>
        {rows.map(({ id, title, note, state }) => (
          <a key={id} class="row" href={`#/${page}/${id}`} aria-current={id === chosen}>
            <span class="title">{title}</span>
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
      </nav>
      <div class="content" tabIndex={-1} key={chosen}>
        {children}
      </div>
    </div>
  );
}

import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import type { PlaceView } from "../../views.js";
import type { Polled } from "../api.js";
import { amend, keep, kept } from "../place.js";

export interface PageProps {
  /** The one that the address names. */
  item?: string;
  search: string;
  place: PlaceView;
}

export function Badge({ state }: { state: string }): JSX.Element {
  return (
    <span class="badge" data-state={state}>
      {state.replace("_", " ")}
    </span>
  );
}

export function Alert({ text }: { text?: string }): JSX.Element | null {
  return text ? (
    <p class="alert" role="alert">
      {text}
    </p>
  ) : null;
}

/** An error of this request alone. That the server is gone, or the token old, is said once for the whole page. */
export function Failure({ of: { error, status = 0 } }: { of: Polled<unknown> }): JSX.Element {
  return <Alert text={status > 401 ? error : undefined} />;
}

export function Empty(props: { title: string; example: string; children: ComponentChildren }): JSX.Element {
  return (
    <div class="empty">
      <h2>{props.title}</h2>
      <p>{props.children}</p>
      <pre>{props.example}</pre>
    </div>
  );
}

/** What stands in place of an item that the address names and that does not exist. */
export function Missing({ kind, id }: { kind: string; id: string }): JSX.Element {
  return <Alert text={`There is no ${kind} ${id}. Choose one from the list.`} />;
}

/** Its text is part of the address. */
export function SearchBox({ label, search }: { label: string; search: string }): JSX.Element {
  return (
    <input
      type="search"
      aria-label={label}
      placeholder={label}
      maxLength={500}
      value={search}
      onInput={({ currentTarget }) => amend({ search: currentTarget.value })}
    />
  );
}

const isOpen = (name: string): boolean => kept<string[]>("open")?.includes(name) ?? false;

export function setOpen(name: string, isWanted: boolean): void {
  const others = kept<string[]>("open")?.filter((each) => each !== name) ?? [];
  keep({ open: isWanted ? [...others, name] : others });
}

/** Stays open through a reload. Its children are made only while it is open. */
export function Fold(props: {
  name: string;
  class?: string;
  label: ComponentChildren;
  children: ComponentChildren;
}): JSX.Element {
  const open = isOpen(props.name);
  function toggle(event: Event): void {
    event.preventDefault();
    setOpen(props.name, !open);
  }
  return (
    <details class={props.class} open={open} data-name={props.name}>
      {/* biome-ignore lint/a11y/noStaticElementInteractions: a summary is a button, which keys click too */}
      <summary onClick={toggle}>{props.label}</summary>
      {open && props.children}
    </details>
  );
}

/** Takes two presses, since nothing brings the thing back. A double click is one. */
export function DeleteButton({ name, onDelete }: { name: string; onDelete(): void }): JSX.Element {
  const [isArmed, setArmed] = useState(false);
  const label = isArmed ? "Really delete" : "Delete";
  function press({ detail: clicks }: MouseEvent): void {
    if (clicks > 1) return;
    if (isArmed) onDelete();
    setArmed(!isArmed);
  }
  return (
    <button
      type="button"
      class={isArmed ? "danger" : "quiet"}
      aria-label={`${label} ${name}`}
      onClick={press}
      onBlur={() => setArmed(false)}
    >
      {label}
    </button>
  );
}

import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import type { PlaceView } from "../../views.js";
import type { Polled } from "../api.js";

export interface PageProps {
  /** The one that the address names. */
  item?: string;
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

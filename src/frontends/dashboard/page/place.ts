// Where the reader is. It is all kept in the tab's history, so a reload, Back and Forward bring it back.
import { useEffect, useState } from "preact/hooks";

const MOVED = "handloom-moved";
const SAVE_AFTER_MS = 150;

/** `#/PAGE/ITEM?search=TEXT` */
export interface Address {
  page?: string;
  item?: string;
  search: string;
}

function currentAddress(): Address {
  const [, path = "", query] = /^#?([^?]*)\??(.*)/.exec(location.hash) ?? [];
  const [, page, item] = path.split("/");
  // No session, workflow or job has a name that needs escaping.
  return { page, item: item || undefined, search: new URLSearchParams(query).get("search") ?? "" };
}

export function linkTo({ page, item, search }: Partial<Address>): string {
  return `#/${page}${item ? `/${item}` : ""}${search ? `?${new URLSearchParams({ search })}` : ""}`;
}

/** Changes the address without a step for Back to undo. */
export function amend(address: Partial<Address>): void {
  history.replaceState(history.state, "", linkTo({ ...currentAddress(), ...address }));
  dispatchEvent(new Event(MOVED));
}

export function kept<Value>(key: string): Value | undefined {
  return history.state?.[key];
}

export function keep(values: Record<string, unknown>): void {
  const entries = Object.entries({ ...history.state, ...values }).filter(([, value]) => value !== undefined);
  history.replaceState(Object.fromEntries(entries), "");
  dispatchEvent(new Event(MOVED));
}

/** For the root of the page, which is drawn anew whenever the address or anything kept changes. */
export function useAddress(): Address {
  const [, setMoves] = useState(0);
  useEffect(() => {
    for (const event of ["popstate", MOVED]) addEventListener(event, () => setMoves((moves) => moves + 1));
  }, []);
  return currentAddress();
}

/** Writes the item that is shown for want of a choice into the address, so that a newer one does not replace it. */
export function useChosen(page: string, item: string | undefined, usual: string | undefined): string | undefined {
  useEffect(() => {
    const now = currentAddress();
    if (!now.item && usual && (now.page || page) === page) amend({ page, item: usual });
  });
  return item ?? usual;
}

/** The browser would scroll back before the content has come. This follows the page as it grows, until the reader moves. */
export function keepScrolling(): void {
  history.scrollRestoration = "manual";
  let wanted: number | undefined;
  let timer: number | undefined;
  const approach = (): void => void (wanted !== undefined && scrollTo(0, wanted));
  function restore(): void {
    clearTimeout(timer);
    wanted = kept<number>("top") ?? 0;
    approach();
  }
  function save(): void {
    clearTimeout(timer);
    // Dragging the scroll bar sends no event but the scrolling itself.
    const reachable = Math.min(wanted ?? 0, document.documentElement.scrollHeight - innerHeight);
    if (Math.abs(scrollY - reachable) > 2) wanted = undefined;
    if (wanted === undefined && scrollY !== (kept("top") ?? 0)) keep({ top: scrollY });
  }
  new ResizeObserver(approach).observe(document.body);
  addEventListener("popstate", restore);
  for (const event of ["wheel", "keydown", "pointerdown"])
    addEventListener(event, () => (wanted = undefined), { capture: true, passive: true });
  addEventListener("click", save, { capture: true });
  addEventListener("scroll", () => {
    clearTimeout(timer);
    timer = window.setTimeout(save, SAVE_AFTER_MS);
  });
  restore();
}
